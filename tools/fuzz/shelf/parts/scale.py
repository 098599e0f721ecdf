from .. import SIZE, ledger

print("scale")


def scaled(number: int) -> int:
    return number % 100 * SIZE + ledger.balance
