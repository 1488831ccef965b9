package io.corral.impl.redis;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.tier.EntryStore;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Entries as plain strings, named {@code corral:namespace:cache:version:key}.
 *
 * <p>A writer also unlinks an invalidated key's entry, but only to free memory.
 */
final class RedisEntries implements EntryStore {
  private static final int KEYS_A_COMMAND = 1000;

  /** A link sees progress only in whole replies, so a much larger one would seem like silence. */
  private static final int BYTES_A_REPLY = 1 << 20;

  /** A batch is copied into one buffer. A larger entry has little to gain from company. */
  private static final int BYTES_A_BATCH = 32 << 10;

  private final Topology redis;
  private final String prefix;
  private final Loop loop;
  private final IntSupplier mostAReply;
  private List<Get> gathered = new ArrayList<>();
  private final Map<Object, Puts> unwritten = new HashMap<>();
  private List<String> doomed = new ArrayList<>();
  private Promise<Void> unlinked = Promise.promise();

  /** About the largest entry of late. It shrinks with each smaller one that is read. */
  private int largest = BYTES_A_REPLY / 4;

  private record Get(String name, Promise<@Nullable ByteBuffer> entry) {}

  private record Put(String name, Request request, Promise<Void> done) {}

  /**
   * A reply is in memory as a whole, so it takes at most {@code mostAReply} entries of unknown
   * size.
   */
  RedisEntries(Topology redis, Loop loop, String namespace, IntSupplier mostAReply) {
    this.mostAReply = mostAReply;
    this.redis = redis;
    this.loop = loop;
    this.prefix = "corral:" + namespace + ":";
  }

  /** The reads of one turn of the loop go out together. */
  @Override
  public Future<@Nullable ByteBuffer> get(CacheKey key) {
    if (gathered.isEmpty()) {
      loop.execute(this::sendGathered);
    }
    Get get = new Get(nameOf(key), Promise.promise());
    gathered.add(get);
    return get.entry.future();
  }

  private void sendGathered() {
    // Or a read could bring back the entry that this node has just given up.
    sendUnlinks();
    sendWrites();
    List<Get> gets = gathered;
    gathered = new ArrayList<>();
    int most = Math.min(KEYS_A_COMMAND, BYTES_A_REPLY / Math.max(1, largest));
    commandsOf(gets, Get::name, Math.min(most, mostAReply.getAsInt())).forEach(this::send);
  }

  private void send(List<Get> gets) {
    Request request = Request.cmd(Command.MGET);
    gets.forEach(get -> request.arg(get.name));
    redis
        .send(Lane.ENTRIES, gets.get(0).name, request)
        .onFailure(failure -> gets.forEach(get -> get.entry.fail(failure)))
        .onSuccess(
            entries -> {
              for (int i = 0; i < gets.size(); i++) {
                ByteBuffer entry = entries.get(i) == null ? null : bytesOf(entries.get(i));
                if (entry != null) {
                  largest = Math.max(entry.remaining(), largest - largest / 4);
                }
                gets.get(i).entry.complete(entry);
              }
            });
  }

  /** Without copying them: the client gives each reply a buffer of its own, on the heap. */
  private static ByteBuffer bytesOf(Response reply) {
    return Internals.bytesOf(reply.toBuffer());
  }

  /** Splits items into those that one command can take. */
  private <T> List<List<T>> commandsOf(List<T> items, Function<T, String> name, int most) {
    List<List<T>> commands = new ArrayList<>();
    Map<Integer, List<T>> open = new HashMap<>();
    for (T item : items) {
      int slot = redis.slotOf(name.apply(item));
      List<T> command = open.get(slot);
      if (command == null || command.size() >= most) {
        command = new ArrayList<>();
        open.put(slot, command);
        commands.add(command);
      }
      command.add(item);
    }
    return commands;
  }

  /** The writes of one turn of the loop go out together too. */
  @Override
  public Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
    String name = nameOf(key);
    long millis = NANOSECONDS.toMillis(lifetime) + 1;
    Put write =
        new Put(
            name,
            Request.cmd(Command.SET).arg(name).arg(entry).arg("PX").arg(millis),
            Promise.promise());
    if (unwritten.isEmpty()) {
      loop.execute(this::sendWrites);
    }
    Puts writes = unwritten.computeIfAbsent(redis.serverOf(() -> name), server -> new Puts());
    int bytes = name.length() + entry.length;
    if (writes.bytes + bytes > BYTES_A_BATCH) {
      writes.send();
    }
    writes.all.add(write);
    writes.bytes += bytes;
    return write.done.future();
  }

  private void sendWrites() {
    List<Puts> due = List.copyOf(unwritten.values());
    unwritten.clear();
    due.forEach(Puts::send);
  }

  /** Those for one server. */
  private final class Puts {
    List<Put> all = new ArrayList<>();
    int bytes;

    void send() {
      List<Put> batch = all;
      all = new ArrayList<>();
      bytes = 0;
      if (batch.size() < 2) {
        batch.forEach(this::sendAlone);
        return;
      }
      redis
          .primaryOf(batch.get(0).name)
          .compose(server -> server.send(Lane.ENTRIES, batch.stream().map(Put::request).toList()))
          .onSuccess(written -> batch.forEach(write -> write.done.complete()))
          // Alone, each is redirected or fails for its own reason.
          .onFailure(some -> batch.forEach(this::sendAlone));
    }

    private void sendAlone(Put write) {
      redis.send(Lane.ENTRIES, write.name, write.request).<Void>mapEmpty().onComplete(write.done);
    }
  }

  /** So do these, or sooner if an append is about to be sent. */
  @Override
  public Future<Void> unlink(List<CacheKey> keys) {
    if (keys.isEmpty()) {
      return succeededFuture();
    }
    if (doomed.isEmpty()) {
      loop.execute(this::sendUnlinks);
    }
    keys.forEach(key -> doomed.add(nameOf(key)));
    return unlinked.future();
  }

  void sendUnlinks() {
    if (doomed.isEmpty()) {
      return;
    }
    List<String> all = doomed;
    doomed = new ArrayList<>();
    Promise<Void> done = unlinked;
    unlinked = Promise.promise();
    List<Future<Response>> replies = new ArrayList<>();
    for (List<String> names : commandsOf(all, name -> name, KEYS_A_COMMAND)) {
      Request unlink = Request.cmd(Command.UNLINK);
      names.forEach(unlink::arg);
      replies.add(redis.send(redis.unlinkLane(), names.get(0), unlink));
    }
    Future.all(replies).<Void>mapEmpty().onComplete(done);
  }

  @Override
  public Object serverOf(CacheKey key) {
    return redis.serverOf(() -> nameOf(key));
  }

  String nameOf(CacheKey key) {
    // A brace would let the key choose its Cluster slot. No name before it holds a colon.
    String escaped = key.key().replace("%", "%25").replace("{", "%7B");
    return prefix + key.cache() + ":" + key.version() + ":" + escaped;
  }
}
