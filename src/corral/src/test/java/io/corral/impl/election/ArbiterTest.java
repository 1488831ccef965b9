package io.corral.impl.election;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import org.junit.jupiter.api.Test;

class ArbiterTest {
  private static final long SLOT = 1;
  private static final long A = 10;
  private static final long B = 20;

  private final Arbiter arbiter = new Arbiter(new SimLoop(new World(1), 1), Sizes.MB);

  @Test
  void lateReleaseOrComplaintDoesNotEndTheSameNodesNextLoad() {
    arbiter.elect(A, new Petition.Elect(SLOT, 101, Ballot.NOBODY, 0));
    arbiter.elect(A, new Petition.Elect(SLOT, 102, Ballot.NOBODY, 0));

    arbiter.release(new Petition.Release(SLOT, 101, 0));

    assertThat(arbiter.elect(B, new Petition.Elect(SLOT, 201, 101, 0)).node()).isEqualTo(A);
    assertThat(arbiter.elect(B, new Petition.Elect(SLOT, 201, 102, 0)).node()).isEqualTo(B);
  }
}
