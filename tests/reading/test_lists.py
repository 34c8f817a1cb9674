from contextlib import suppress
from datetime import date
from decimal import Decimal
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.errors import ParaphError
from paraph.reading.lists.amounts import read_amount
from paraph.reading.lists.cash_letters import read_cash_letter
from paraph.reading.lists.dates import read_date
from paraph.synthetic.cheques import SyntheticCheque, encode_cash_letter
from paraph.vault import read_batch, read_mandates

CHEQUES = [SyntheticCheque("55-20", "101", Decimal("125.00")), SyntheticCheque("55*0", "102", Decimal("9000.05"))]


def cash_letter(encoding="cp037"):
    with mock.patch.object(SyntheticCheque, "clearing_image", lambda cheque: cheque.serial.encode() * 4):
        return encode_cash_letter(CHEQUES, encoding)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("letters") / "day.x937"

    def read_bytes(data):
        path.write_bytes(data)
        return read_cash_letter(path)

    return read_bytes


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        *((text, "1250.00") for text in ("£1,250.00", "1 250,00", "1.250,00 €", "CHF 1’250.–", "1,250", "1250.0000")),
        *(
            (text, "150000.00")
            for text in ("1,50,000", "Rs. 1,50,000/-", "₹१५\u0966\u0966\u0966\u0966", "US$150,000", "150\u202f000")
        ),
        ("0,500", "0.50"),
        ("1.000.000", "1000000.00"),
        ("1,000.125", "1000.125"),
    ],
)
def test_amounts_are_read_as_people_type_them(text, amount):
    assert str(read_amount(text)) == amount


@pytest.mark.parametrize(
    "text", ["-5", "(5.00)", "5k", "5 MIL", "1,25E+03", "12,34,56", "1 2", "1.2.3", ".", "£", "NaN"]
)
def test_what_is_no_plain_amount_is_refused(text):
    with pytest.raises(ParaphError, match="no amount"):
        read_amount(text)


@given(st.integers(0, 10**15), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_an_amount_with_its_decimals_is_read_in_any_style(cents, marks):
    amount = Decimal(cents).scaleb(-2)
    assert read_amount(f"{amount:,}".translate(str.maketrans(",.", marks))) == amount


@given(st.text("0159.,' £-", max_size=9))
def test_an_amount_keeps_its_digits_or_is_refused(text):
    with suppress(ParaphError):
        assert str(read_amount(text)).replace(".", "").strip("0") == "".join(filter(str.isdigit, text)).strip("0")


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]))
def test_a_date_is_read_rightly_unless_it_could_be_another(day, style):
    assert read_date(day.isoformat()) == read_date(f"{day:%d %b %Y}") == day
    if day.day > 12 or day.day == day.month:
        assert read_date(day.strftime(style)) == day
    else:
        with pytest.raises(ParaphError, match="could be"):
            read_date(day.strftime(style))


@pytest.mark.parametrize("text", ["2027", "Jan 2027", "1/2/27", "soon", "2027-02-30", "46391"])
def test_what_is_no_whole_date_is_refused(text):
    with pytest.raises(ParaphError, match="no date"):
        read_date(text)


@pytest.mark.parametrize("encoding", ["cp037", "ascii"])
def test_a_clearing_file_gives_each_cheque_with_its_front(read, encoding):
    assert [(c.account, c.serial, str(c.amount), c.front.read()) for c in read(cash_letter(encoding))] == [
        ("5520", "101", "125.00", b"101" * 4),
        ("55*0", "102", "9000.05", b"102" * 4),
    ]


def test_a_clearing_file_whose_totals_disagree_is_refused(read):
    with pytest.raises(ParaphError, match=r"a bundle has 2 items for 9,125\.05, but it has 2 items for 9,126\.05"):
        read(cash_letter("ascii").replace(b"0000012500", b"0000012600"))


@given(st.integers(0, len(cash_letter()) - 1))
def test_a_clearing_file_that_was_cut_never_passes_as_whole(read, length):
    with pytest.raises(ParaphError, match="cut short"):
        read(cash_letter()[:length])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(cash_letter()) - 1), st.binary(max_size=4)), min_size=1, max_size=3))
def test_a_damaged_clearing_file_is_refused_or_keeps_its_total(read, changes):
    data = bytearray(cash_letter())
    for place, new in changes:
        data[place : place + max(len(new), 1)] = new
    with suppress(ParaphError):
        assert sum(cheque.amount for cheque in read(bytes(data))) == Decimal("9125.05")


def test_the_public_clearing_files_are_read(real_data):
    for name in ("valid-ascii.x937", "valid-ebcdic.x937"):
        (row,) = read_batch(real_data / "formats" / name)
        assert (row.account, row.amount, row.read().decode().kind) == ("1211123456789", 100, "scan")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.png,5520,1,250.00", "more cells"),
        ("a.png,5520,1,250,", "more cells"),
        ("a.png,5520,1.000", "line 2.*1 or 1000"),
    ],
)
def test_a_list_with_a_doubtful_amount_is_refused_whole(tmp_path, row, cause):
    (tmp_path / "list.csv").write_text(f"file,account,amount{',reference' * row.endswith(',')}\n{row}\n")
    with pytest.raises(ParaphError, match=cause):
        read_batch(tmp_path / "list.csv")


def test_an_accounts_rows_make_one_mandate(tmp_path):
    rows = ["Account No.;Signatory;Group;Until;Rule", "55-20;C-1;A;31.12.2030;any 1 up to 5 000,00", "5520;C-2;;;any 2"]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    (change,) = read_mandates(tmp_path / "list.csv")
    assert [(one.writer, one.group, one.end) for one in change.signatories] == [
        ("C-1", "A", date(2030, 12, 31)),
        ("C-2", "", None),
    ]
    assert (list(map(str, change.rules)), change.always_refer) == (["any 1 up to 5000.00", "any 2"], None)


@pytest.mark.parametrize("account", ["1.23457E+11", "5520.0", '"5,520"', "n/a", "#DIV/0!", "0"])
def test_an_account_number_that_a_spreadsheet_spoilt_is_refused(tmp_path, account):
    (tmp_path / "list.csv").write_text(f"account,signatory\n{account},C-1\n")
    with pytest.raises(ParaphError, match=r"line 2: .* is no account number"):
        read_mandates(tmp_path / "list.csv")
