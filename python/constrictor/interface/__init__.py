"""What the menus and the HUD say and work out, apart from the engine that draws them."""
