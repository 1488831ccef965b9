package io.corral.sim;

import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;

/**
 * How a simulated node is set up.
 *
 * @param released whether it runs the scripts of the first release, and never dials again
 */
public record SimSetup(Settings settings, Overlap overlap, boolean released) {
  public SimSetup(Settings settings, Overlap overlap) {
    this(settings, overlap, false);
  }

  /** A node of the first release with the same options. */
  public SimSetup asReleased() {
    Control.Shared shared = shared();
    return new SimSetup(
        new Settings(shared.lease(), shared.logWindow(), shared.rideThrough()),
        Overlap.of(shared.overlap()),
        true);
  }

  Control.Shared shared() {
    return new Control.Shared(
        settings.lease(),
        settings.logWindow(),
        settings.byDefault() ? 0 : settings.rideThrough(),
        overlap.ofFirstRelease());
  }

  /** Whether it finds out by itself that the address has moved. */
  boolean redials() {
    return !released && overlap.longest() > 0;
  }
}
