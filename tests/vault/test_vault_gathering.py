from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import Column, Integer, MetaData, Table, create_engine, event, select
from sqlalchemy.engine import Engine

from paraph.vault import BatchRow, MandateChange
from paraph.vault.storage.gathering import Gathering

TABLE = Table("rows", MetaData(), Column("id", Integer, primary_key=True), Column("a", Integer), Column("b", Integer))
small = st.integers(0, 2)
steps = st.one_of(
    st.tuples(st.just("write"), st.fixed_dictionaries({"id": st.integers(0, 5), "a": small}, optional={"b": small})),
    st.tuples(st.just("find"), st.dictionaries(st.sampled_from(["id", "a", "b"]), small, min_size=1)),
    st.tuples(st.just("fetch"), st.lists(st.tuples(small, small))),
)


@settings(max_examples=60)
@given(st.lists(steps, max_size=25))
def test_gathered_rows_are_found_and_stored_as_if_each_was_written_at_once(steps):
    engine, expected = create_engine("sqlite://"), {}
    with closing(engine.pool.connect()), engine.begin() as connection:
        TABLE.create(connection)
        rows = Gathering(connection)
        for step, values in steps:
            if step == "write":
                rows.write(TABLE, values, may_replace=True)
                expected[values["id"]] = {"id": None, "a": None, "b": None} | values
            elif step == "fetch":
                rows.fetch(TABLE, ("a", "b"), values)
            else:
                wanted = [row for _, row in sorted(expected.items()) if values.items() <= row.items()]
                assert [row._asdict() for row in rows.find(TABLE, values)] == wanted
        rows.flush()
        assert {row.id: row._asdict() for row in connection.execute(select(TABLE))} == expected
    engine.dispose()


def test_many_documents_are_recorded_in_as_few_statements_as_two(vault, hand, tmp_path):
    def row(seed):
        (path := tmp_path / str(seed)).write_bytes(hand(seed).genuine(5).data)
        vault.specimens.enrol(str(seed), hand(seed).specimens(3))
        vault.accounts.change(MandateChange(str(seed), [str(seed)]))
        return BatchRow(seed, "", path.name, path, reference="101", account=str(seed))

    def writes_for(rows):
        statements = []

        def note(connection, cursor, statement, *_):
            statements.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        try:
            assert all(done.result.signatures[0].verification for done in vault.batch(rows))
        finally:
            event.remove(Engine, "before_cursor_execute", note)
        return sum(not statement.startswith("SELECT") for statement in statements)

    few, many = [row(seed) for seed in range(2)], [row(seed) for seed in range(2, 7)]
    assert writes_for(few) == writes_for(many)
