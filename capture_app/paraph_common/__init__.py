"""What the tablet app and the core share. It imports only the standard library, so that it runs on Android.

It lies beside the tablet app because Buildozer packs one folder, the one that holds `main.py`.
"""
