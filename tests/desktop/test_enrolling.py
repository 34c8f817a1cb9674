from paraph.signatures import Kind

from .branch import CLERK, NEWCOMER, OTHER_PAPER, PAPER, PASSWORD, poor_forgery, typical
from .clerk import Clerk


def test_a_writer_is_enrolled_and_then_told_from_a_forger(clerk, signer, file_of):
    newcomer = signer.other(NEWCOMER.seed)
    clerk.begin_enrolment("N-1", "New Comer")
    clerk.drop(*map(file_of, newcomer.references(2)))
    clerk.see("2 of 5 so far")
    assert not clerk.can_press("Finish enrolling")

    clerk.drop(*(file_of(newcomer.genuine(n)) for n in (2, 3, 4)))
    clerk.until(lambda: clerk.workspace.enrolling.good == 5)
    clerk.press("Finish enrolling")
    clerk.see("N-1 is enrolled")
    clerk.press("Verify a signature")
    clerk.drop(file_of(typical(signer.kind, NEWCOMER)))
    assert clerk.verdict() == "Accepted"

    clerk.press("Another signature")
    clerk.drop(file_of(poor_forgery(signer.kind, NEWCOMER)))
    assert clerk.verdict() != "Accepted"
    assert clerk.station.vault.inbox.items() == []


def test_a_duplicate_is_marked_and_can_be_retaken(clerk, file_of):
    clerk.begin_enrolment("N-1", "New Comer")
    clerk.drop(*(file_of(NEWCOMER.genuine_scan(n)) for n in (0, 1, 2, 1)))
    clerk.see("This is a duplicate of genuine-01.png")
    assert not clerk.can_press("Finish enrolling")

    clerk.press("Retake specimen 4")
    clerk.see("verdicts would be surer")
    clerk.press("Finish enrolling")

    clerk.see("3 on paper")


def test_an_odd_specimen_among_five_is_left_out_and_the_others_are_enrolled(clerk, file_of):
    clerk.begin_enrolment("N-1", "New Comer")
    clerk.drop(*(file_of(NEWCOMER.genuine_scan(n)) for n in range(4)), file_of(PAPER.genuine_scan(9)))
    clerk.see("Left out. This looks like another person")
    clerk.see("genuine-09.png is left out")
    clerk.press("Finish enrolling")

    clerk.see("4 on paper")


def test_an_unfinished_enrolment_outlives_a_bad_file_a_lock_and_a_restart(vault_path, tmp_path, file_of):
    (junk := tmp_path / "letter.txt").write_text("Dear customer")
    with Clerk(tmp_path, vault_path) as clerk:
        clerk.sign_in(CLERK, PASSWORD)
        clerk.begin_enrolment("N-1", "New Comer")
        clerk.drop(file_of(NEWCOMER.genuine_trace(0)), junk, file_of(NEWCOMER.genuine_trace(1)))
        clerk.see("letter.txt: ")
        clerk.see("2 of 5 so far")
        clerk.press("Lock")
        clerk.sign_in(CLERK, PASSWORD)
        clerk.go("Enrol")
        clerk.see("2 of 5 so far")

    with Clerk(tmp_path, vault_path) as clerk:
        clerk.sign_in(CLERK, PASSWORD)
        clerk.go("Enrol")
        clerk.see("2 of 5 so far")
        clerk.drop(file_of(NEWCOMER.genuine_trace(2)))
        clerk.press("Finish enrolling")
        clerk.see("Specimens of New Comer: 3 on screen")


def test_a_number_that_is_taken_is_refused_before_anyone_signs(clerk):
    clerk.go("Enrol")
    clerk.wait_for_work()
    clerk.type("Customer number", "p-1")
    clerk.press("Continue")

    clerk.see("enrolled already")
    assert not clerk.can_press("Sign here")


def test_discarding_deletes_the_specimens(clerk, file_of):
    clerk.begin_enrolment("N-1", "New Comer")
    clerk.drop(file_of(NEWCOMER.genuine_trace(0)))
    clerk.see("1 of 5 so far")

    clerk.press("Discard")
    clerk.press("Discard the specimens")
    clerk.wait_for_work()

    assert clerk.station.vault.inbox.items() == []


def test_a_supervisor_adds_retires_edits_and_erases(supervisor, file_of):
    clerk, writers = supervisor, supervisor.station.vault.writers
    clerk.go("Writers")
    clerk.click_row("Writers found", "P-2")
    clerk.pick("Manage", "Add specimens")
    clerk.see("More specimens")
    clerk.drop(file_of(OTHER_PAPER.genuine_scan(6)))
    clerk.press("Finish enrolling")
    clerk.see("6 on paper")

    clerk.go("Writers")
    clerk.see("Specimens: 6 on paper")
    clerk.open_slip("Specimen 1")
    clerk.press("Retire")
    clerk.press("Retire the specimen")
    clerk.see("Specimens: 5 on paper")
    assert writers.get("P-2").references(Kind.SCAN)[-1].name == "genuine-06.png"

    clerk.pick("Manage", "Edit name and accounts…")
    clerk.type("Accounts", "12-34, 56-78")
    clerk.press("Save")
    clerk.see("12-34  ·  56-78")

    clerk.pick("Manage", "Erase…")
    clerk.type("Customer number", "P-1")
    clerk.press("Erase for good")
    clerk.see("not this writer’s customer number")
    clerk.type("Customer number", "P-2")
    clerk.press("Erase for good")
    clerk.see("Choose a writer")
    clerk.until(lambda: sorted(row[1] for row in clerk.rows("Writers found")) == ["P-1", "T-1"])


def test_writers_are_found_as_one_types_and_show_their_history(clerk, file_of):
    clerk.serve("P-1")
    clerk.type("Reference", "000317")
    clerk.drop(file_of(typical("scan", PAPER)))
    clerk.verdict()

    clerk.go("Writers")
    clerk.type("Search", "zoe")
    clerk.until(lambda: clerk.rows("Writers found") == [["Zoë <b>Paper</b> & Co", "P-1"]])
    clerk.click_row("Writers found", "P-1")

    assert clerk.until(lambda: clerk.rows("History"))[0][1:3] == ["Accepted", "000317"]
    assert not clerk.can_press("Manage")


def test_a_capture_folder_is_imported_and_a_watched_one_waits_for_a_full_set(clerk, tmp_path, save, make_corpus):
    make_corpus(tmp_path / "tablet", "trace", [5], genuine=5, forged=1)
    save(NEWCOMER.genuine_trace(0), tmp_path / "tablet" / "P-1" / "genuine")
    save(NEWCOMER.genuine_trace(0), tmp_path / "tablet" / "N-1" / "genuine")
    clerk.go("Batch")
    clerk.tab("Enrol from a capture folder")
    clerk.press("Import a folder")
    clerk.name_file(tmp_path / "tablet")
    clerk.wait_for_work()
    results = {row[0]: row[1] for row in clerk.rows("Writers of the capture folder")}
    assert results == {"N-1": "Not enrolled", "P-1": "Left alone", "writer-5": "Enrolled"}

    def look_twice():
        for _ in range(2):
            clerk.workspace.capture_folder.look()
            clerk.wait_for_work()
        return [len(writer.specimens) for writer in clerk.station.vault.writers.search("N-1")]

    clerk.press("Watch a folder")
    clerk.name_file(tmp_path / "tablet")
    for n in (1, 2, 3):
        save(NEWCOMER.genuine_trace(n), tmp_path / "tablet" / "N-1" / "genuine")
    clerk.wait_for_work()
    assert look_twice() == []
    save(NEWCOMER.genuine_trace(4), tmp_path / "tablet" / "N-1" / "genuine")
    assert look_twice() == [5]
