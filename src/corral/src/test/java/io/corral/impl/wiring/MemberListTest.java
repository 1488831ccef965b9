package io.corral.impl.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.coherence.Witnesses;
import io.corral.testing.Ports;
import io.corral.testing.TestCluster;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberListTest {
  @Test
  void membersOfARunningClusterKnowEachOthersAddresses() {
    Witnesses seed = witnessesOf(0);
    Witnesses other = witnessesOf(1);

    assertThat(other.addresses()).containsExactly(seed.own()).doesNotContain(other.own());
    assertThat(other.vacant()).isEmpty();
    assertThat(other.alone()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void portOfThisMachineWhereNobodyListensIsVacantUnlessAProxyMayStandThere(boolean direct)
      throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      HostAndPort self = loopback(Ports.free());
      List<HostAndPort> listed =
          List.of(self, loopback(taken.getLocalPort()), loopback(Ports.free()));

      Witnesses witnesses = new MemberList(self, listed, false, direct).resolve();

      assertThat(witnesses.addresses()).hasSize(3).contains(witnesses.own());
      assertThat(witnesses.needed()).isEqualTo(2);
      assertThat(witnesses.vacant()).hasSize(direct ? 1 : 0).doesNotContain(witnesses.own());
    }
  }

  @Test
  void nodeThatListsNobodyIsItsOwnWitness() {
    Witnesses witnesses = new MemberList(loopback(5701), List.of(), false, true).resolve();

    assertThat(witnesses.addresses()).containsExactly(witnesses.own());
    assertThat(witnesses.alone()).isTrue();
  }

  private static Witnesses witnessesOf(int member) {
    return MemberList.of(((VertxInternal) TestCluster.vertx(member)).clusterManager()).resolve();
  }

  private static HostAndPort loopback(int port) {
    return HostAndPort.create("127.0.0.1", port);
  }
}
