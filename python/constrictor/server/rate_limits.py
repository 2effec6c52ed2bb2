"""Limits on how often each address may do something."""

from collections import OrderedDict

from constrictor_kit.token_bucket import TokenBucket

ADDRESSES_MAX = 4096


class AddressLimiter:
    """A bucket for each of the addresses that were heard from most lately."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._rate = per_second, burst
        self._buckets: OrderedDict[str, TokenBucket] = OrderedDict()

    def __len__(self) -> int:
        return len(self._buckets)

    def bucket(self, address: str, now_us: int) -> TokenBucket:
        bucket = self._buckets.pop(address, None) or TokenBucket(*self._rate, now_us)
        self._buckets[address] = bucket
        if len(self._buckets) > ADDRESSES_MAX:
            self._buckets.popitem(last=False)
        return bucket

    def spend(self, address: str, now_us: int) -> bool:
        return self.bucket(address, now_us).spend(now_us)
