package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A Lua script on the keys of one slot, made of resources in a row. */
record Script(String text, String sha) {

  static Script load(String... names) {
    String text = Arrays.stream(names).map(Script::resource).collect(Collectors.joining("\n"));
    try {
      byte[] digest = MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8));
      return new Script(text, HexFormat.of().formatHex(digest));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-1", e);
    }
  }

  /** Runs it by its digest, or by its text if the server has forgotten it. */
  Future<Response> run(Topology redis, Lane lane, List<String> keys, Consumer<Request> arguments) {
    Function<Request, Future<Response>> send =
        call -> {
          keys.forEach(call.arg(keys.size())::arg);
          arguments.accept(call);
          return redis.send(lane, keys.get(0), call);
        };
    return send.apply(Request.cmd(Command.EVALSHA).arg(sha))
        .recover(
            failure ->
                RedisErrors.is(failure, "NOSCRIPT")
                    ? send.apply(Request.cmd(Command.EVAL).arg(text))
                    : failedFuture(failure));
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
