"""What every layer uses: numbers, time, text and checked data. It knows no rule of the game."""
