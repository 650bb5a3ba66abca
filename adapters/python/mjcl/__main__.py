"""`python -m mjcl` is the `mjcl` program."""

from _mjcl_program import main

if __name__ == "__main__":
    main()
