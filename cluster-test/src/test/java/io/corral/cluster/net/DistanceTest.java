package io.corral.cluster.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Listener;
import io.corral.testing.Noise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class DistanceTest {
  @Test
  void allThatWasSentArrivesInOrderBeforeTheClose() throws IOException {
    byte[] sent = Noise.text(3 << 20).getBytes(US_ASCII);
    Listener server =
        new Listener(
            0,
            socket -> {
              try (socket) {
                socket.getOutputStream().write(sent);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    try (Distance distance = new Distance();
        Socket client = new Socket(InetAddress.getLoopbackAddress(), distance.to(server.port()))) {
      client.setSoTimeout(60_000);

      assertThat(client.getInputStream().readAllBytes()).isEqualTo(sent);
    } finally {
      server.close();
    }
  }
}
