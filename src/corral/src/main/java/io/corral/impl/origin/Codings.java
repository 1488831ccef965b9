package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.client.HeaderValues;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Undoes the content and transfer codings of a body. Use it on its context. */
record Codings(BodyRoom room) {
  static final String ACCEPTED = "gzip, deflate";

  private static final Set<String> GZIP = Set.of("gzip", "x-gzip");
  private static final Set<String> DEFLATE = Set.of("deflate", "x-deflate");
  private static final int MOST_CODINGS = 4;

  Future<byte[]> undo(MultiMap headers, byte[] body, BooleanSupplier abandoned) {
    List<String> codings = new ArrayList<>();
    for (String header : List.of("Content-Encoding", "Transfer-Encoding")) {
      for (String coding : HeaderValues.list(headers.getAll(header))) {
        boolean undone = coding.equals("chunked") && header.equals("Transfer-Encoding");
        if (GZIP.contains(coding) || DEFLATE.contains(coding)) {
          codings.add(0, coding);
        } else if (!undone && !coding.equals("identity")) {
          return failedFuture(
              "the origin's " + header + " is " + Text.quote(coding) + "; use gzip or none");
        }
      }
    }
    if (codings.size() > MOST_CODINGS) {
      return failedFuture("the origin's answer is compressed " + codings.size() + " times over");
    }
    // Some servers label every body, also one that they have not compressed since it is empty.
    if (body.length == 0 && headers.contains(HttpHeaders.CONTENT_LENGTH)) {
      codings.clear();
    }
    Future<byte[]> bytes = succeededFuture(body);
    for (String coding : codings) {
      bytes =
          bytes.compose(
              packed -> {
                Promise<byte[]> unpacked = Promise.promise();
                inflate(
                    new Inflation(
                        packed, GZIP.contains(coding), room.limit(), room.describeLimit()),
                    unpacked,
                    abandoned);
                return unpacked.future();
              });
    }
    return bytes;
  }

  /** A step in each turn of the event loop. Workers may all be taken by blocking code. */
  private void inflate(Inflation inflation, Promise<byte[]> unpacked, BooleanSupplier abandoned) {
    byte[] whole;
    try {
      if (abandoned.getAsBoolean()) {
        throw new IllegalStateException("the load has timed out");
      }
      whole = inflation.step();
    } catch (RuntimeException e) {
      inflation.close();
      unpacked.fail(e);
      return;
    }
    if (whole == null) {
      room.grow(inflation.size())
          .onSuccess(
              turn -> room.context().runOnContext(later -> inflate(inflation, unpacked, abandoned)))
          .onFailure(
              noRoom -> {
                inflation.close();
                unpacked.fail(noRoom);
              });
    } else {
      inflation.close();
      unpacked.complete(whole);
    }
  }
}
