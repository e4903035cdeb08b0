"""The one way to the user's own model. `model.UserModel` is all that other layers need."""
