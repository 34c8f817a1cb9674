"""The clerk's app. `models` hold the state and know nothing of Qt; `screens` show them, built from `widgets`."""
