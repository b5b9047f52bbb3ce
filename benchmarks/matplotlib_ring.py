"""The ring as a Matplotlib user would animate it: 3D axes, helices as lines, balls as dots, the same encoder."""

import sys

import numpy as np
from matplotlib.animation import FFMpegWriter
from matplotlib.figure import Figure

figure = Figure(figsize=(12.8, 7.2), dpi=100)
axes = figure.add_subplot(projection="3d", xlim=(-44, 44), ylim=(-44, 44), zlim=(-4, 40))
angles, rates = np.arange(10) * np.pi / 5, np.sqrt(50 / np.arange(1, 11))
along = np.linspace(0, 1, 280)
orientation, height = np.meshgrid(np.linspace(0, 2 * np.pi, 25), [0, 1])
axes.plot_surface(
    5 * (1 - height) * np.cos(orientation), 5 * (1 - height) * np.sin(orientation), 20 * height - 4, color="peru"
)
springs = [axes.plot([], [], [], color="gold")[0] for _ in angles]
(balls,) = axes.plot([], [], [], "o", color="silver", markersize=24)
clock = axes.set_title("")

writer = FFMpegWriter(fps=30, codec="libx264", extra_args=["-preset", "superfast", "-crf", "19", "-pix_fmt", "yuv420p"])
with writer.saving(figure, sys.argv[1], dpi=100):
    for time in np.arange(300) / 30:
        radii = 30 - 10 * np.cos(rates * time)
        for spring, angle, radius in zip(springs, angles, radii, strict=True):
            flat = (radius * along + 1.7j * np.cos(24 * np.pi * along)) * np.exp(1j * angle)
            spring.set_data_3d(flat.real, flat.imag, 1.7 * np.sin(24 * np.pi * along))
        balls.set_data_3d(radii * np.cos(angles), radii * np.sin(angles), 0 * radii)
        clock.set_text(f"t = {time:.2f} s")
        writer.grab_frame()
