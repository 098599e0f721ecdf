print("ledger")
balance = 0


class Overdrawn(ValueError):
    pass


def post(amount: int) -> int:
    global balance
    if balance + amount < -9:
        raise Overdrawn(amount)
    balance = (balance + amount) % 1000
    return balance
