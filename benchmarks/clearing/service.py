"""`paraph serve` under many callers, beside `paraph batch` on the same cheques."""

from benchmarks.clearing.bench import OPERATOR, PASSWORD
from benchmarks.clearing.callers import post_documents
from benchmarks.clearing.cheques import cloned, write_list

from paraph.vault import Vault

CALLERS, WARM_UP_SECONDS = 32, 10


def service(bench):
    """The callers run on the same cores. The batch is timed before them and after, on other accounts."""
    size, rows = len(bench.cheques), cloned(bench.cheques, bench.options.clones + 2)
    location = bench.vault(rows)
    with Vault(location) as vault:
        vault.sign_in(OPERATOR, PASSWORD)
        token = vault.callers.issue("payments")

    def batch(some):
        return bench.timed("batch", write_list(bench.path(".csv"), some), "--vault", location).rate

    before = batch(rows[:size])
    documents = ((one.account, None, one.serial, one.path.name, one.path.read_bytes()) for one in rows[size:-size])
    with bench.running("-m", "paraph", "serve", "--port", 0, "--vault", location) as process:
        url = process.stdout.readline().split()[-1]
        early = post_documents(url, token, documents, CALLERS, WARM_UP_SECONDS)
        load = post_documents(url, token, documents, CALLERS, bench.options.seconds)
    after, errors = batch(rows[-size:]), dict(early.errors + load.errors) or "none"
    print(f"  {CALLERS} callers: {load.count:,} in {load.count / load.rate:.0f} s, {load.rate:.1f} a second")
    print(f"    p50 {1000 * load.p50:.0f} ms; p99 {1000 * load.p99:.0f} ms; errors: {errors}")
    print(f"    {2 * load.rate / (before + after):.0%} of a batch's rate ({before:.1f} before, {after:.1f} after)")
