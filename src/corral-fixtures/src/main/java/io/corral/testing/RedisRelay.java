package io.corral.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An address in front of a Redis. It can hold up replies, and lead new connections elsewhere. */
public final class RedisRelay implements AutoCloseable {
  private static final int CHUNK = 16_384;

  private final Listener listener;
  private final List<Relay> relays = new CopyOnWriteArrayList<>();
  private volatile RedisServer target;
  private volatile long delayMillis;
  private volatile long bytesASecond = Long.MAX_VALUE;

  public RedisRelay(RedisServer redis) {
    this(redis, InputStream::transferTo);
  }

  RedisRelay(RedisServer redis, Relay.Pump requests) {
    target = redis;
    listener =
        new Listener(
            0,
            client -> {
              Relay relay = new Relay(client, target.port());
              relays.add(relay);
              Relay.spawn(() -> relay.run(requests, this::carryReplies));
            });
  }

  public int port() {
    return listener.port();
  }

  public String url() {
    return "redis://127.0.0.1:" + port();
  }

  /** Holds up each reply, or each 16 KB of a long one. */
  public void delay(Duration delay) {
    delayMillis = delay.toMillis();
  }

  public void throttle(long bytesASecond) {
    this.bytesASecond = bytesASecond;
  }

  @Override
  public void close() throws IOException {
    stopListening();
    cutConnections();
  }

  public void leadTo(RedisServer other) {
    target = other;
  }

  public void cutConnections() throws IOException {
    relays.forEach(Relay::close);
  }

  void stopListening() {
    listener.close();
  }

  private void carryReplies(InputStream from, OutputStream to) throws IOException {
    byte[] chunk = new byte[CHUNK];
    for (int length; (length = from.read(chunk)) > 0; ) {
      Wait.pass(Duration.ofMillis(delayMillis + length * 1000L / bytesASecond));
      to.write(chunk, 0, length);
    }
  }
}
