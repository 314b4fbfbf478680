"""Print what the bake sale took."""

import csv
from pathlib import Path


def read_sales():
    with Path(__file__).with_name("sales.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def main():
    sales = read_sales()
    total = 0
    for sale in sales:
        total += int(sale["sold"]) * float(sale["price"])
    print(f"Taken: {total:.2f}")


if __name__ == "__main__":
    main()
