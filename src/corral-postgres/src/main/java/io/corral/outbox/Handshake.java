package io.corral.outbox;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.pgclient.PgConnectOptions;

/**
 * Finds out why a TLS handshake failed, by making another. The client drops the cause, and so says
 * the same of a certificate that is not trusted as of a proxy that hung up.
 */
final class Handshake {
  /** The code of PostgreSQL's SSLRequest. */
  private static final int SSL_REQUEST = 80_877_103;

  private Handshake() {}

  static boolean hasFailed(Throwable failure) {
    return "SSL handshake failed".equals(failure.getMessage());
  }

  /** Sends no credentials. Closing the client ends it. */
  static Future<Void> repeat(NetClient client, PgConnectOptions options) {
    return client
        .connect(options.getPort(), options.getHost())
        .compose(
            socket ->
                askForTls(socket).compose(agreed -> socket.upgradeToSsl(options.getSslOptions())));
  }

  private static Future<Void> askForTls(NetSocket socket) {
    Promise<Void> agreed = Promise.promise();
    socket
        .handler(answer -> agreed.tryComplete())
        .exceptionHandler(agreed::tryFail)
        .closeHandler(gone -> agreed.tryFail("the server hung up"))
        .write(Buffer.buffer().appendInt(2 * Integer.BYTES).appendInt(SSL_REQUEST));
    return agreed.future();
  }
}
