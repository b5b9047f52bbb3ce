"""Everything one-sided: contact and friction, ropes, hinge limits and motors."""
