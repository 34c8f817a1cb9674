"""Where Android starts the app."""

from paraph_capture.app import main

if __name__ == "__main__":
    main()
