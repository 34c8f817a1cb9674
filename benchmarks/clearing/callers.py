"""Load for `paraph serve`: many callers, each of whom posts a document as soon as their last one is answered."""

import asyncio
import time
import uuid
from collections import Counter
from dataclasses import dataclass

import aiohttp
import numpy as np


@dataclass(frozen=True)
class Load:
    """`count` documents were recorded, at `rate` a second. `errors` counts the others by their status or exception.

    `p50` and `p99` are seconds.
    """

    count: int
    errors: Counter
    rate: float
    p50: float
    p99: float


def post_documents(url, token, documents, callers=32, seconds=300):
    """`documents` gives (account, amount, reference, file name, bytes). It ends early if they run out."""
    return asyncio.run(_post_all(url, token, iter(documents), callers, seconds))


async def _post_all(url, token, documents, callers, seconds):
    waits, errors, start = [], Counter(), time.perf_counter()

    async def call(session):
        while time.perf_counter() - start < seconds and (document := next(documents, None)):
            account, amount, reference, name, data = document
            form = aiohttp.FormData({"account": account, "amount": str(amount or ""), "reference": str(reference)})
            form.add_field("attended", "false")  # as in a batch
            form.add_field("file", data, filename=name)
            sent = time.perf_counter()
            try:
                async with session.post("/documents", data=form, headers={"Idempotency-Key": uuid.uuid4().hex}) as got:
                    await got.read()
            except (aiohttp.ClientError, TimeoutError) as error:
                errors[type(error).__name__] += 1
                continue
            if got.status == 200:
                waits.append(time.perf_counter() - sent)
            else:
                errors[got.status] += 1

    connector, headers = aiohttp.TCPConnector(limit=callers), {"Authorization": f"Bearer {token}"}
    async with aiohttp.ClientSession(url, connector=connector, headers=headers) as session:
        await asyncio.gather(*(call(session) for _ in range(callers)))
    p50, p99 = np.percentile(waits or [np.nan], [50, 99]).tolist()
    return Load(len(waits), errors, len(waits) / (time.perf_counter() - start), p50, p99)
