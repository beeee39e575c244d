from dulwich.objects import Tree
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.harvest.git.repository.trees import differing_entries, entry_named

# Ids that look like the start or end of an entry, as one in a few dozen does.
IDS = st.sampled_from([b"\0" * 20, b"a" * 20, b"a" * 19 + b"\0", b"\0" + b"a" * 19, b"100644 a\0" + b"a" * 11])
ENTRY = st.tuples(st.sampled_from([0o40000, 0o100644, 0o100755, 0o160000]), IDS.map(lambda raw: raw.hex().encode()))
FOLDER = st.dictionaries(st.sampled_from([b"a", b"a a", b"aa", b"a.b", b"b", b"100644 b", b"c\n", b"z" * 30]), ENTRY)


def raw(entries):
    tree = Tree()
    for name, (mode, sha) in entries.items():
        tree.add(name, mode, sha)
    return tree.as_raw_string()


@settings(derandomize=True, max_examples=400, deadline=None)
@given(FOLDER, FOLDER, FOLDER)
def test_trees_compared_as_bytes_differ_where_their_entries_do(shared, only_old, only_new):
    old, new = only_old | shared, only_new | shared
    expected = dict(old.items() - new.items()), dict(new.items() - old.items())
    assert differing_entries(raw(old), raw(new)) == expected


def test_a_name_is_not_found_at_the_end_of_another():
    other, own = (0o100644, b"1" * 40), (0o100644, b"2" * 40)
    assert entry_named(raw({b"issue 40000 notes": other}), b"notes") is None
    assert entry_named(raw({b"issue 100644 notes": other, b"notes": own}), b"notes") == own


def test_a_folder_is_found_under_the_padded_mode_that_old_programs_wrote():
    assert entry_named(b"040000 src\0" + b"\x11" * 20, b"src") == (0o40000, b"1" * 40)
