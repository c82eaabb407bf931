"""What the app and the report share: a timeline and a player for the browser, and what the player is fed."""

from pathlib import Path

from mien.viewer.pieces import Playback

WEB = Path(__file__).parent / "web"
"""The folder of ES modules and their stylesheet."""

__all__ = ["WEB", "Playback"]
