"""Spares the processor while there is nothing new to draw."""

import time

import pygame

AWAKE_SECONDS = 0.8  # after the last change: time for tooltips to appear and for panels to find their size
REFRESH_SECONDS = 0.3  # while a caret blinks, or an answer from elsewhere is awaited
NAP_SECONDS = 0.02  # the delay of the first input; pygame's own wait polls twenty times as often


class Idle:
    def __init__(self) -> None:
        self.minimised = False
        self._changed = self._drawn = time.monotonic()

    def see(self, event: pygame.Event) -> None:
        self.stay_awake()
        if event.type in (pygame.WINDOWMINIMIZED, pygame.WINDOWHIDDEN):
            self.minimised = True
        elif event.type in (pygame.WINDOWRESTORED, pygame.WINDOWMAXIMIZED, pygame.WINDOWSHOWN):
            self.minimised = False

    def stay_awake(self) -> None:
        self._changed = time.monotonic()

    def wants_frame(self, expecting: bool, recording: bool) -> bool:
        now = time.monotonic()
        due = self._drawn < self._changed + AWAKE_SECONDS or (expecting and now > self._drawn + REFRESH_SECONDS)
        self._drawn = now if due else self._drawn
        return recording or (due and not self.minimised)

    @staticmethod
    def nap() -> None:
        time.sleep(NAP_SECONDS)
