"""A plain module for the debugger to stop in. Tests find its lines by their comments."""

ARMOUR = 2


class Shield:
    def __init__(self):
        self.strength = 5

    def absorb(self, amount):
        return amount / self.strength  # absorb


def dealt(amount):
    reduced = amount - ARMOUR  # dealt
    return reduced  # dealt's result
