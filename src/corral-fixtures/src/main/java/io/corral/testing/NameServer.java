package io.corral.testing;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.datagram.DatagramSocket;
import io.vertx.core.dns.AddressResolverOptions;
import java.util.HexFormat;
import java.util.List;

/** A DNS server on loopback, for which every name is 127.0.0.1. */
public final class NameServer implements AutoCloseable {
  private static final int HEADER_BYTES = 12;
  private static final byte[] RECORD = HexFormat.of().parseHex("c00c000100010000000000047f000001");

  private final Vertx own = Vertx.vertx();
  private final DatagramSocket socket = own.createDatagramSocket();

  public NameServer() {
    socket.handler(query -> socket.send(answer(query.data()), query.sender().port(), "127.0.0.1"));
    Wait.result(socket.listen(0, "127.0.0.1"));
  }

  /** A Vert.x that asks this server alone. */
  public Vertx newVertx() {
    return Vertx.vertx(
        new VertxOptions()
            .setAddressResolverOptions(
                new AddressResolverOptions()
                    .setServers(List.of("127.0.0.1:" + socket.localAddress().port()))
                    .setSearchDomains(List.of())));
  }

  private static Buffer answer(Buffer query) {
    int nameEnd = HEADER_BYTES;
    while (query.getByte(nameEnd) != 0) {
      nameEnd++;
    }
    boolean wantsIpv4 = query.getShort(nameEnd + 1) == 1;
    return Buffer.buffer()
        .appendShort(query.getShort(0))
        .appendBytes(
            HexFormat.of().parseHex("81800001" + (wantsIpv4 ? "0001" : "0000") + "00000000"))
        .appendBuffer(query.getBuffer(HEADER_BYTES, nameEnd + 5))
        .appendBytes(wantsIpv4 ? RECORD : new byte[0]);
  }

  @Override
  public void close() {
    Wait.result(own.close());
  }
}
