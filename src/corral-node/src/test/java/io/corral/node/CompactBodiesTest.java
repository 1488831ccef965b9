package io.corral.node;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CompactBodiesTest {
  private static final String HEAD = "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";

  private final EmbeddedChannel channel =
      new EmbeddedChannel(new HttpRequestDecoder(), new CompactBodies());

  @Test
  void shortChunksOfOneReadAreOneAndComeWithoutWaitingForMore() {
    read(HEAD + "1\r\nx\r\n".repeat(5000));

    assertThat(parts()).containsExactly("x".repeat(5000));
  }

  @Test
  void trailersAreDropped() {
    read(HEAD + "0\r\na: b\r\n\r\n");

    channel.readInbound();
    assertThat(channel.<LastHttpContent>readInbound().trailingHeaders()).isEmpty();
  }

  @Test
  void bodyKeepsItsOrderHoweverItIsChunkedAndRead() {
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      StringBuilder body = new StringBuilder();
      StringBuilder sent = new StringBuilder(HEAD);
      for (char letter = 'a'; letter <= 'z'; letter++) {
        String chunk = String.valueOf(letter).repeat(1 + random.nextInt(2000));
        body.append(chunk);
        sent.append("%x\r\n%s\r\n".formatted(chunk.length(), chunk));
      }
      sent.append("0\r\n\r\n");
      while (!sent.isEmpty()) {
        int length = Math.min(sent.length(), 1 + random.nextInt(5000));
        read(sent.substring(0, length));
        sent.delete(0, length);
      }

      assertThat(String.join("", parts())).isEqualTo(body.toString());
    }
  }

  private void read(String bytes) {
    channel.writeInbound(Unpooled.copiedBuffer(bytes, US_ASCII));
  }

  private List<String> parts() {
    List<String> parts = new ArrayList<>();
    while (!channel.inboundMessages().isEmpty()) {
      if (channel.readInbound() instanceof HttpContent part) {
        parts.add(part.content().toString(US_ASCII));
        part.release();
      }
    }
    return parts;
  }
}
