HAT = 3
