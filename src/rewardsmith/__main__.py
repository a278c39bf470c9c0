"""``python -m rewardsmith`` is the ``rewardsmith`` command."""

from .cli import main

if __name__ == "__main__":
    main()
