from dulwich import porcelain

from daydreamd.adapters import load_corpus
from daydreamd.common.redaction import MARK

FILLER = "The shop opens early on market days and the ovens are lit an hour before the first customers arrive. " * 2


def test_a_note_loses_its_password_and_keeps_its_file_name(tmp_path):
    (tmp_path / "Token - economics.md").write_text(f"{FILLER}\n\nPassword: tulip and rose\n")
    (note,) = load_corpus("markdown", tmp_path)
    assert (note.path, note.text.endswith(f"Password: {MARK}")) == ("Token - economics.md", True)


def test_a_checkout_s_code_is_read_as_code_and_its_markdown_as_notes(tmp_path):
    files = {"login.py": f"# {FILLER}\npassword = ask(user)", "setup.md": f"{FILLER}\n\npassword = ask(user)"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with porcelain.init(tmp_path) as repository:
        porcelain.add(repository, [str(tmp_path / name) for name in files])
    endings = {doc.path: doc.text.rpartition(" = ")[2] for doc in load_corpus("codebase", tmp_path)}
    assert endings == {"login.py": "ask(user)", "setup.md": MARK}
