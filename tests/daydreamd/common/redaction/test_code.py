import json

import pytest

from daydreamd.common.redaction import MARK, redact_code

RANDOM = "q7Lm2ZxR9vTb4KpW" + "8nYc3HdF6sJg1AeU"
# Each has § where the secret goes.
ANY_PASSWORD = [
    "SECRET_KEY = '§'",
    'DB_PASSWORD="§"',
    "POSTGRES_PASSWORD=§",
    "export PGPASSWORD=§",
    "PGPASSWORD=§ psql -h db",
    "db:\n  user: app\n  password: §\n  port: 5432",
    "environment:\n  - MYSQL_ROOT_PASSWORD=§\n  - TZ=UTC",
    "password: >-\n  §",
    "[mail]\npassword = §\nport = 25",
    "spring.datasource.password=§",
    '{"smtpPass": "§"}',
    "'password' => '§',",
    'config["password"] = "§"',
    'password := "§"',
    'const DB_PASSWORD: &str = "§";',
    'char password[] = "§";',
    '#define WIFI_PASSWORD "§"',
    'def connect(host, password="§"):',
    'def connect(password: str | None = "§"):',
    'password: SecretStr = SecretStr("§")',
    'os.environ.get("DB_PASSWORD", "§")',
    "process.env.JWT_SECRET || '§'",
    "define('DB_PASSWORD', '§');",
    'source.setPassword("§");',
    'if password == "§":',
    'requests.get(url, auth=("ada", "§"))',
    "<password>§</password>",
    '<db user="app" password="§"/>',
    '<add key="SmtpPassword" value="§" />',
    '<input type="password" name="pw" value="§">',
    '<entry key="db.password">§</entry>',
    "<key>Password</key>\n<string>§</string>",
    "- name: DB_PASSWORD\n  value: §",
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    "Pwd=§;",
    "Server=db;Uid=sa;Pwd=§;Encrypt=true",
    '"host=db user=app password=§ sslmode=require"',
    "jdbc:postgresql://db/shop?user=app&password=§&ssl=true",
    "tool login --password §",
    "tool --db-password=§ --verbose",
    '["tool", "--password", "§"]',
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh host",
    "docker login -u ada \\\n  -p § registry",
    "htpasswd -b users.txt ada §",
    "redis-cli -a § ping",
    "curl -s -u ada:§ https://host/",
    "ENV DB_PASSWORD §",
    "ARG DB_PASSWORD=§",
    "echo ${DB_PASSWORD:-§}",
    "machine host login ada password §",
    "requirepass §",
    "CREATE USER app WITH PASSWORD '§';",
    "CREATE USER app IDENTIFIED BY '§';",
    "postgres://app:§@db/main",
    'public string Password { get; set; } = "§";',
    'DriverManager.getConnection(url, "app", "§");',
    'RUN echo "root:§" | chpasswd',
    'ConvertTo-SecureString "§" -AsPlainText',
    '"app:§@tcp(db:3306)/shop"',
]
CARRIERS = {
    "file": lambda text: text,
    "diff": lambda text: "@@ -0,0 +1 @@\n" + "".join(f"+{line}\n" for line in text.split("\n")),
    "windows": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "numbered": lambda text: "".join(f"{n:>6}→{line}\n" for n, line in enumerate(text.split("\n"), 1)),
    "json": lambda text: json.dumps({"content": f"\n{text}\n"}),
}


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("form", ANY_PASSWORD)
def test_a_password_goes_however_it_is_written_and_carried(form, carrier):
    text = CARRIERS[carrier](form)
    spot = "\\u00a7" if carrier == "json" else "§"
    for password in ("summer_2024", "SuperSecretPass", "Zx9/k2", "Tr0ub4dor!3", RANDOM):
        assert redact_code(text.replace(spot, password)) == (text.replace(spot, MARK), 1)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("SECRET_KEY = '§'", "k#8v!2m@x9$q(w4e)" + "r7t^y1u*i3o%p5"),
        ("SECRET_KEY=§", "k#8v!2m@x9$q(w4e)" + "r7t^y1u*i3o%p5"),
        ("DB_PASSWORD=§", "!s3cret"),
        ('passphrase = "§"', "correct horse battery staple"),
        ("passphrase: §\nport: 22", "correct horse battery staple"),
        ('password = "§"', 'it\'s \\"quoted\\" 4 me'),
        ("password: '§'", "contraseña-de-Año9"),
        ("amqp://app:§@queue", "p@ss#w0rd"),
        ("https://§@host/repo.git", RANDOM),
        ("APP_KEY=§", f"base64:{RANDOM}="),
        ("client-key-data: §\n", RANDOM * 40),
        ('API_KEY = "§"', "abc123def456"),
        ("X-Api-Key: §", RANDOM),
    ],
)
def test_an_unusual_secret_goes_whole(form, secret):
    assert redact_code(form.replace("§", secret)) == (form.replace("§", MARK), 1)


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize(
    "code",
    [
        "'password' => 'required|min:8',",
        "private_key: Ed25519PrivateKey",
        "authenticate(password=password1)",
        "authenticate(\n    user=user,\n    password=password1\n)",
        '"password": "string"',
        'render_pass: "shadow"',
        "uses: docker://alpine:3.18@sha256:" + "0a1b2c3d" * 8,
        "def save(self, raw):\n    self.password = raw\n    secret = candidate",
        "interface Login {\n  password: Hidden\n}",
        'password = input("Password: ") + suffix("x")',
        'url = "password=" + typed + "&user=" + name',
        'PASSWORD_FIELD = "j_password"\nPASSWORD = "db.password"',
        'password: "Enter your password"',
        'password: "Mot de passe"',
        'password: "Must be at least 8 characters"',
        '"form.mail.relay_password": "Relay-Passwort"',
        'Plugin::Sha256Password => "sha256_password",',
        "if(r.password=null,t.at(-1)!=r.check)throw e",
        'forgot_password: "Need help"',
        "POSTGRES_PASSWORD=${POSTGRES_PASSWORD}\nDB_PASSWORD=$DB_PASS\nSECRET=$(cat file)\nPASSWORD=\nUSER=app",
        "password: ${{ secrets.REGISTRY }}",
        "password: !vault |",
        "POSTGRES_PASSWORD_FILE=/run/secrets/db\nPWD=/home/app",
        "existingSecret: shop-database",
        "Pass --password to log in, or --token TOKEN",
        "docker run -p 8080:80 -u 1000:1000 image; mkdir -p build; mysql -p shop",
        'token = "IDENTIFIER"',
        "The password is sha256-hashed, and the `password` is `None`.",
        "<password>${env.PASSWORD}</password><label for='password'>Your word</label>",
        'kind = secret ? "hidden" : "shown"',
    ],
)
def test_code_that_only_speaks_of_credentials_is_untouched(code, carrier):
    text = CARRIERS[carrier](code)
    assert redact_code(text) == (text, 0)
