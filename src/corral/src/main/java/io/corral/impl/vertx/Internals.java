package io.corral.impl.vertx;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.util.concurrent.AbstractEventExecutor;
import io.vertx.core.Closeable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.impl.ServerCookie;
import io.vertx.core.internal.CloseFuture;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.core.net.impl.VertxConnection;
import io.vertx.core.net.impl.VertxHandler;
import io.vertx.core.spi.cluster.ClusterManager;
import io.vertx.core.spi.tracing.VertxTracer;
import io.vertx.core.spi.transport.Transport;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every use of Vert.x's internals. They change between minor versions, so call only what has the
 * same signature in all that Corral supports.
 */
public final class Internals {
  /** For a node's threads and contexts, which outlast the verticle that starts them. */
  private static final ClassLoader CLASS_LOADER = Internals.class.getClassLoader();

  private static final int IO_RATIO = 100;

  /** The time until a verticle is undeployed. All contexts of one deployment have equal ones. */
  public record Lifetime(CloseFuture end) {
    public boolean isOver() {
      return end.isClosed();
    }

    /** Returns false if it is over already. */
    public boolean onEnd(Closeable hook) {
      return end.add(hook);
    }

    public void remove(Closeable hook) {
      end.remove(hook);
    }

    /** Only for that of a {@link #newContext}. It closes the clients that were made there. */
    public void close() {
      end.close();
    }
  }

  private Internals() {}

  public static Lifetime lifetimeOf(Context context) {
    return new Lifetime(internal(context).closeFuture());
  }

  public static boolean isClosing(Vertx vertx) {
    return internal(vertx).closeFuture().isClosed();
  }

  /** A promise whose handlers run on the context. */
  public static <T> Promise<T> promise(Context context) {
    return internal(context).promise();
  }

  /** The same, for the calling thread's context. */
  public static <T> Promise<T> promise(Vertx vertx) {
    return internal(vertx).promise();
  }

  /** Gives a completed future the calling thread's context, if it is running in one. */
  public static <T extends @Nullable Object> Future<T> inCurrentContext(
      Vertx vertx, Future<T> completed) {
    ContextInternal context = internal(vertx).getContext();
    if (context == null || !context.inThread()) {
      return completed;
    }
    return completed.succeeded()
        ? context.succeededFuture(completed.result())
        : context.failedFuture(completed.cause());
  }

  /** Runs a task now, on this thread, with the context as the current one. */
  public static void dispatch(Context context, Runnable task) {
    internal(context).dispatch(task);
  }

  /** Runs a task on a context. On an event loop's, that is woken as {@link Crossing} has it. */
  public static void handOver(Context context, Runnable task) {
    if (context.isEventLoopContext()) {
      Crossing.to(eventLoopOf(context), () -> dispatch(context, task));
    } else {
      context.runOnContext(now -> task.run());
    }
  }

  public static EventLoop eventLoopOf(Context context) {
    return internal(context).nettyEventLoop();
  }

  /** Null unless this thread is an event loop, running in one of its own contexts. */
  static @Nullable EventLoop currentEventLoop() {
    ContextInternal context = ContextInternal.current();
    return context != null && context.isEventLoopContext() && context.inThread()
        ? context.nettyEventLoop()
        : null;
  }

  static void executeWithoutWaking(EventLoop eventLoop, Runnable task) {
    ((AbstractEventExecutor) eventLoop).lazyExecute(task);
  }

  /** The calling verticle's context, and not the duplicate that one request has of it. */
  public static Context verticleContext(Vertx vertx) {
    return internal(vertx).getOrCreateContext().unwrap();
  }

  /** A context like this one, on the same thread, with a copy of its locals. */
  public static Context duplicate(Context context) {
    return internal(context).duplicate(true);
  }

  /** The same, with one more local, which has its class as its key. */
  public static Context duplicate(Context context, Object local) {
    Context duplicate = duplicate(context);
    duplicate
        .getLocal(ContextInternal.LOCAL_MAP, ConcurrentHashMap::new)
        .put(local.getClass(), local);
    return duplicate;
  }

  /** Such a local of the calling thread's context, or null. It allocates nothing. */
  public static <T> @Nullable T local(Class<T> type) {
    ContextInternal context = ContextInternal.current();
    Map<Object, Object> locals =
        context == null || !context.isDuplicate()
            ? null
            : context.getLocal(ContextInternal.LOCAL_MAP);
    return locals == null ? null : type.cast(locals.get(type));
  }

  public static @Nullable VertxTracer<?, ?> tracerOf(Context context) {
    return internal(context).tracer();
  }

  public static @Nullable ClassLoader classLoaderOf(Context context) {
    return internal(context).classLoader();
  }

  public static boolean hasParentVerticle(Context verticle) {
    return internal(verticle).deployment().isChild();
  }

  public static Stream<?> deployedVerticles(Vertx vertx) {
    return internal(vertx).deploymentManager().deployments().stream()
        .flatMap(deployed -> deployed.deployment().instances().stream());
  }

  /** An event loop with a thread of its own, which ends when Vert.x has closed. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a daemon thread to end.
  public static EventLoop newEventLoop(Vertx vertx, ThreadFactory threads) {
    ThreadFactory thread =
        task -> {
          Thread made = threads.newThread(task);
          made.setContextClassLoader(CLASS_LOADER);
          return made;
        };
    EventLoopGroup group =
        internal(vertx)
            .transport()
            .eventLoopGroup(Transport.IO_EVENT_LOOP_GROUP, 1, thread, IO_RATIO);
    internal(vertx)
        .nettyEventLoopGroup()
        .terminationFuture()
        .addListener(ended -> group.shutdownGracefully(0, 1, SECONDS));
    return group.next();
  }

  /**
   * A context of no verticle's. Its clients outlast Vert.x's first step of closing.
   *
   * @param eventLoop null for one of Vert.x's
   */
  public static Context newContext(Vertx vertx, @Nullable EventLoop eventLoop) {
    return internal(vertx)
        .contextBuilder()
        .withEventLoop(eventLoop)
        .withClassLoader(CLASS_LOADER)
        .withCloseFuture(new CloseFuture())
        .build();
  }

  /** A context of no verticle's on the same thread, which lasts as long as Vert.x does. */
  public static Context withoutVerticle(Context context) {
    return internal(context.owner())
        .contextBuilder()
        .withEventLoop(internal(context).nettyEventLoop())
        .withClassLoader(CLASS_LOADER)
        .build();
  }

  /** Not on the application's workers, which may all be busy. */
  public static <T> Future<T> executeBlocking(Vertx vertx, Callable<T> task) {
    return internal(vertx).executeBlockingInternal(task);
  }

  public static @Nullable ClusterManager clusterManagerOf(Vertx vertx) {
    return internal(vertx).clusterManager();
  }

  /** Looks a name up as Vert.x's own clients do. */
  public static Future<InetAddress> resolve(Vertx vertx, String host) {
    return internal(vertx).nameResolver().resolve(host);
  }

  /** The buffer's bytes, without copying them. */
  public static ByteBuffer bytesOf(Buffer buffer) {
    return ((BufferInternal) buffer).getByteBuf().nioBuffer();
  }

  /** Copies and releases a pooled buffer, as Vert.x does with what it has read. */
  static ByteBuf moveToHeap(ByteBuf read) {
    return VertxHandler.safeBuffer(read);
  }

  public static Channel channelOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext().channel();
  }

  /** The connection's own queue of what it has read and not yet handled. On its event loop. */
  @SuppressWarnings("unchecked") // That is the field's type.
  static Queue<Object> readDuringPause(HttpConnection connection) {
    try {
      Field pending = VertxConnection.class.getDeclaredField("pending");
      pending.setAccessible(true);
      return requireNonNullElseGet((Queue<Object>) pending.get(connection), ArrayDeque::new);
    } catch (ReflectiveOperationException | RuntimeException laterVersion) {
      return new ArrayDeque<>(0);
    }
  }

  /** Vert.x heeds a pause only between turns, in which Netty otherwise reads up to 1 MB. */
  public static void readOnceATurn(HttpConnection connection) {
    MaxMessagesRecvByteBufAllocator reads =
        channelOf(connection).config().getRecvByteBufAllocator();
    reads.maxMessagesPerRead(1);
  }

  /**
   * Runs a task on the connection's event loop. It does so at once if that is this thread, or if
   * the connection has no socket of its own, as with HTTP/3.
   */
  public static void onEventLoopOf(HttpConnection connection, Runnable task) {
    EventLoop eventLoop =
        connection instanceof ConnectionBase ? channelOf(connection).eventLoop() : null;
    if (eventLoop == null || eventLoop.inEventLoop()) {
      task.run();
    } else {
      eventLoop.execute(task);
    }
  }

  /** The bytes that wait for the socket, or 0 unless they have passed the connection's mark. */
  public static long backlogOf(HttpConnection connection) {
    Channel channel = channelOf(connection);
    if (channel.isWritable()) {
      return 0;
    }
    // Vert.x flushes only after all requests of one read.
    channel.flush();
    long overLow = channel.bytesBeforeWritable();
    return overLow == 0 || !channel.isActive()
        ? 0
        : channel.config().getWriteBufferLowWaterMark() + overLow;
  }

  /** Succeeds once all that has been written so far is sent, or the connection has closed. */
  public static Future<Void> whenSent(HttpConnection connection) {
    Promise<Void> sent = Promise.promise();
    channelOf(connection)
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(ended -> sent.complete());
    return sent.future();
  }

  /** Closes the socket, past the handlers that would first flush it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The connection's own handlers hear of it.
  public static void abort(HttpConnection connection) {
    ChannelHandlerContext first = channelOf(connection).pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }

  /** Whether a cookie in a request's jar is going to be sent with the response. */
  public static boolean isToBeSent(Cookie cookie) {
    return !(cookie instanceof ServerCookie known) || known.isChanged();
  }

  private static ContextInternal internal(Context context) {
    return (ContextInternal) context;
  }

  private static VertxInternal internal(Vertx vertx) {
    return (VertxInternal) vertx;
  }
}
