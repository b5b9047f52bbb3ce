"""What instruments read from a sampled quantity: its period, its spectrum, and its amplitude at one frequency."""

import numpy as np

from sandbox.physics.bundle import Floats

STEADY = 0.02  # periods that differ by less than this share of their mean count as one


def period(times: Floats, values: Floats) -> tuple[float, bool] | None:
    """The mean time between like crossings of the middle of its range, and whether that is steady."""
    times, values = times[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 4 or np.ptp(values) <= 1e-8 * np.abs(values).max():
        return None
    above = values - (values.max() + values.min()) / 2
    before = np.flatnonzero((above[:-1] < 0) != (above[1:] < 0))
    crossings = times[before] + np.diff(times)[before] * above[before] / (above[before] - above[before + 1])
    periods = crossings[2:] - crossings[:-2]
    return (float(periods.mean()), bool(np.ptp(periods) < STEADY * periods.mean())) if len(periods) else None


def spectrum(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Frequencies in Hz, and the amplitude of a sine at each. A Hann window keeps the peaks apart."""
    times, values = times[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 8:
        return np.zeros(1), np.zeros(1)
    even, window = np.linspace(times[0], times[-1], len(times)), np.hanning(len(times))
    values = np.interp(even, times, values)
    padded = 4 << len(values).bit_length()
    amplitudes = np.abs(np.fft.rfft((values - np.average(values, weights=window)) * window, padded))
    return np.fft.rfftfreq(padded, even[1] - even[0]), 2 * amplitudes / window.sum()


def phasor(times: Floats, values: Floats, frequency: float) -> complex:
    """The Z for which Re(Z·e^(iωt)), beside a steady drift, fits best."""
    basis = [np.cos(frequency * times), -np.sin(frequency * times), np.ones(len(times)), times - times.mean()]
    return complex(*np.linalg.lstsq(np.column_stack(basis), values)[0][:2])
