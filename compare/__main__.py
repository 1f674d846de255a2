"""`python -m compare`, which is the same as the command `compare`."""

from compare.cli import main

if __name__ == "__main__":
    main()
