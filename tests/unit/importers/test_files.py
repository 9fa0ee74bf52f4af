"""The notes on what is lost between steps."""

import random

import pytest

from tests.unit.importers.script_notes import notes


def python(code):
    return {"shell": "python", "run": code}


def within(folder, script):
    return {"working-directory": folder, "run": script}


@pytest.mark.parametrize(
    ("first", "second", "what"),
    [
        ("date >stamp", "cat ./stamp", "stamp"),
        ("date >>log", "date >>log; wc -l <log", "log"),
        ("mkdir -p out/a", "date >out/a/b", "out/a"),
        ("mkdir site", within("site", "ls"), "site"),
        ("render >dist/a.html", "upload dist/*", "dist/a.html"),
        ("cd app; date >stamp", "cat app/stamp", "app/stamp"),
        ('f=stamp; date >"$f"', {"env": {"G": "stamp"}, "run": "cat ${G}"}, "stamp"),
        ("date >$GITHUB_WORKSPACE/stamp", "cat stamp", "stamp"),
        ("date >stamp", "cat ${{ github.workspace }}/stamp", "stamp"),
        ("cc -o tool tool.c", "./tool", "tool"),
        ("fit --output-dir=runs", "score --from runs/last", "runs"),
        ("python fit.py best.onnx", "python score.py best.onnx", "best.onnx"),
        ("curl -fsSLO https://example.com/a.tgz", "tar tf a.tgz", "a.tgz"),
        ("git clone https://example.com/kit.git", "cd kit && make", "kit"),
        ("python3 -m venv env", ". env/bin/activate", "env"),
        ("sed -i s/a/b/ chart.yaml", "kubectl apply -f chart.yaml", "chart.yaml"),
        (python("open('rows.csv', 'w')"), python("print(open('rows.csv').read())"), "rows.csv"),
        ("python - <<END\nframe.to_csv('rows.csv')\nEND", "head rows.csv", "rows.csv"),
        ({"shell": "pwsh", "run": "1 | Out-File n.txt"}, {"shell": "pwsh", "run": "Get-Content n.txt"}, "n.txt"),
        ("aws s3 cp s3://bucket/rows.csv rows.csv", "python fit.py rows.csv", "rows.csv"),
        ("gsutil cp gs://bucket/rows.csv .", "python fit.py rows.csv", "rows.csv"),
        ("mkdir site", "aws s3 sync site s3://bucket", "site"),
        ("pg_dump -f all.sql shop", "curl -F dump=@all.sql $URL", "all.sql"),
        ("dd if=/dev/zero of=disk count=1", "wc -c disk", "disk"),
        ("npm ci", "npm test", "what npm writes"),
        ("cd $GITHUB_WORKSPACE && npm ci", "npm test", "what npm writes"),
        ("terraform init", "terraform plan", "what terraform writes"),
    ],
)
def test_a_file_of_the_folder_gets_a_note_until_the_flag_is_passed(first, second, what):
    (note,) = notes(first, "sleep 1", second)
    assert f"steps[0].run: a later step seems to need {what}, " in note
    assert note.endswith("pass --in-workspace")
    assert notes(first, "sleep 1", second, in_workspace=True) == []


@pytest.mark.parametrize(
    ("first", "second", "remedy"),
    [
        ("date >/tmp/stamp", "cat /tmp/stamp", "write it under $ONELANE_WORKSPACE"),
        ("date >~/stamp", 'cat "$HOME/stamp"', "write it under $ONELANE_WORKSPACE"),
        (within("/srv/app", "npm ci"), within("/srv/app", "npm test"), "write it under $ONELANE_WORKSPACE"),
        ("sudo -E apt-get -y install jq", "jq -n 1", "put that in the image"),
        ("python3.12 -m pip install ruff", "ruff check", "put that in the image"),
        ("rustup toolchain install beta", "cargo test", "put that in the image"),
        ("npm i -g serve", "serve", "put that in the image"),
        ("sudo mv kit /usr/local/bin/", "kit run", "put that in the image"),
        ("docker login -u me", "docker push it", "the settings that docker stores"),
        ("date >~/.ssh/id_rsa", "ssh there", "~/.ssh/"),
        ("serve &", "curl localhost", "make it a sidecar"),
    ],
)
def test_what_the_flag_cannot_mend_gets_another_remedy(first, second, remedy):
    (note,) = notes(first, second)
    assert remedy in note
    assert notes(first, second, in_workspace=True) == [note]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("date >one", "cat two"),
        ("cat stamp", "date >stamp"),
        ("date >stamp", "echo stamp"),
        ("date >stamp; cat stamp", "date >stamp; cat stamp"),
        ("mkdir -p out; a >out/a", "mkdir -p out; b; cat out/b"),
        ("cd a; date >stamp", "cd b; cat stamp"),
        ("mkdir build", "npm run build"),
        ("check rows.csv --config a.json", "count rows.csv --config a.json"),
        ("score --weights best.pt", "serve --weights best.pt"),
        (python("open('rows.csv')"), python("open('rows.csv')")),
        ("kubectl get pods -o json", "show --as json"),
        ("grep -o TODO notes", "grep -c TODO notes"),
        ("a >/dev/null", "b </dev/null"),
        ("date >/tmp/a", "ls /tmp"),
        ("make lint", "make test"),
        ("npm ci", "echo done"),
        ("npm ci; npm run lint", "npm ci; npm test"),
        ("pip install ruff", "cat notes"),
        ("docker login", "docker version"),
        ("git init $SOMEWHERE", "git status"),
        ("a & b & wait", "c"),
        ("a && b 2>&1", "c"),
        ('date >"$GITHUB_WORKSPACE/stamp"', "cat ${{ github['workspace'] }}/stamp"),
        ("cd $ONELANE_WORKSPACE; date >stamp", "cd $ONELANE_WORKSPACE; echo $(cat stamp)"),
        (within("${{ github.workspace }}", "npm ci"), within("$ONELANE_WORKSPACE", "npm test")),
        ({"env": {"D": "${{ github.workspace }}"}, "run": "cd $D; npm ci"}, "cd $GITHUB_WORKSPACE; npm test"),
        ('cd "$SOMEWHERE"; date >stamp', 'cd "$SOMEWHERE"; cat stamp'),
    ],
)
def test_steps_that_lose_nothing_get_none(first, second):
    assert notes(first, second) == []


def test_steps_of_different_legs_share_nothing():
    def found(second):
        steps = {"if": "matrix.n == 1", "run": "date >stamp"}, {"if": f"matrix.n == {second}", "run": "cat stamp"}
        return notes(*steps, job={"strategy": {"matrix": {"n": [1, 2]}}})

    assert (len(found(1)), len(found(2))) == (1, 0)


def test_a_mounted_volume_keeps_its_files():
    def found(folder):
        job = {
            "podTemplate": {"spec": {"volumes": [{"name": "data", "emptyDir": {}}]}},
            "stepTemplate": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
        }
        return notes(f"date >{folder}/stamp", f"cat {folder}/stamp", dialect="run", job=job)

    assert (len(found("/data")), len(found("/database"))) == (0, 1)


def test_whatever_the_scripts_the_flag_ends_the_advice_to_pass_it():
    commands = "cd cp mkdir cat tar git clone npm ci sudo export command -o -O - . .. / ~ a a/b a=b * ; ; ;"
    signs = "> >> < & | ( ) ' \" ` $( ${ \\ <<A $A $HOME $GITHUB_WORKSPACE/a \n \n"
    words = f"{commands} {signs}".split(" ")
    rng, advised = random.Random(7), 0
    for _ in range(100):
        steps = [" ".join(["cat", *rng.choices(words, k=12)]) for _ in range(4)]
        advised += any("--in-workspace" in note for note in notes(*steps))
        assert not any("--in-workspace" in note for note in notes(*steps, in_workspace=True)), steps
    assert advised
