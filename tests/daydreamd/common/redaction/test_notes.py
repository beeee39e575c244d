import pytest

from daydreamd.common.redaction import MARK, redact_note

# Each has § where the secret goes.
LAYOUTS = [
    "Password: §",
    "- wifi password: §",
    "**Password:** §",
    "**Password**: §",
    "password:: §",
    "Password for the router (upstairs): §",
    "pw = §",
    "Passphrase – §",
    "Password → §",
    "The wifi password is §. Tell the guests.",
    "I changed my password to: §",
    "pass: §",
    "PIN: §",
    "Door code: §",
    "Password:\n§",
    "Password:\r\n\r\n§\r",
    "## Wifi password\n\n§",
    "**Password**\n§",
    "Password:\n```text\n§\n```",
    "| Site | Password | Since |\n| --- | --- | --- |\n| bank | § | May |",
    "Site | User | PIN\n:-- | -- | --\nbank || §",
    "WLAN-Passwort: §",
    "Das Routerkennwort lautet §",
    "Mot de passe du wifi : §",
    "Contraseña: §",
    "A senha é §",
    "La password è §",
    "Wachtwoord: §",
    "Пароль от почты: §",
    "我的邮箱密码：§",
    "wifi密码是§。",
    "パスワード：§",
    "暗証番号は§",
    "비밀번호: §",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_whatever_follows_a_label_goes(layout):
    note = f"Before.\n\n{layout}\n\nAfter."
    for secret in ("marmalade", "correct horse battery staple", "4821", "Tr0ub4dor&3", "春眠不觉晓"):
        clean = redact_note(note.replace("§", secret)).text
        assert (secret[:4] in clean, secret[-4:] in clean) == (False, False)
        assert clean.startswith("Before.")
        assert clean.endswith("\n\nAfter.")
        assert redact_note(clean) == (clean, 0)


@pytest.mark.parametrize(
    ("note", "clean"),
    [
        ("My PIN 4821 opens it", "My PIN § opens it"),
        ("Wifi: Home, password tulip", "Wifi: Home, password §"),
        ("Cinema login: ada / tulip", "Cinema login: §"),
        ("Use the password `tulip` there", "Use the password § there"),
        ("密码abc123，别忘了", "密码§，别忘了"),
        ("Passwords:\n- bank tulip\n- mail crocus\n\nShopping", "Passwords:\n§\n\nShopping"),
        ("| User | ada |\n| Password | tulip |\n| Port | 22 |", "| User | ada |\n| Password | §\n| Port | 22 |"),
        ("| Site | PIN |\n|-|-|\n| [[a|b]] | 12 |\n| c | 34 |", "| Site | PIN |\n|-|-|\n| [[a|b]] | § |\n| c | § |"),
    ],
)
def test_the_rest_of_the_note_stays(note, clean):
    assert redact_note(note).text == clean.replace("§", MARK)


@pytest.mark.parametrize(
    "note",
    [
        "A password manager saves time.",
        "The secret is to rest the dough. One more pass over the text: it reads better.",
        "Pin the version, and spin: the compass is off.",
        "Each token is a piece of a word.",
        "I forgot my password\nand went for a walk.",
    ],
)
def test_a_word_that_labels_nothing_hides_nothing(note):
    assert redact_note(note) == (note, 0)
