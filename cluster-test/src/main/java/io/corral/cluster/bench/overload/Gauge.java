package io.corral.cluster.bench.overload;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.management.OperatingSystemMXBean;
import com.sun.net.httpserver.HttpServer;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells the memory and processor time of the JVM that it is in. It has threads of its own, so it
 * answers whatever state the event loops are in. As a program, it adds itself to a standalone node.
 */
public final class Gauge {
  /**
   * One look at a JVM.
   *
   * @param heap the bytes in use, which after a collection are the live ones
   * @param direct the most direct memory since the last collection that was asked for
   */
  record Reading(long heap, long direct, long processorNanos) {}

  private static final AtomicLong DIRECT = new AtomicLong();

  private Gauge() {}

  /** Takes its port, and then the arguments of {@code corral}. */
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    serve(Integer.parseInt(arguments[0]));
    Class.forName("io.corral.node.Main")
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
  }

  /** The path {@code /collect} makes a full collection first. */
  static void serve(int port) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] json = read(exchange.getRequestURI().getPath().equals("/collect"));
          exchange.getResponseHeaders().add("Connection", "close");
          exchange.sendResponseHeaders(200, json.length);
          exchange.getResponseBody().write(json);
          exchange.close();
        });
    server.start();
    Thread sampler = new Thread(Gauge::sampleDirectMemory, "gauge");
    sampler.setDaemon(true);
    sampler.start();
  }

  private static byte[] read(boolean collect) {
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    if (collect) {
      ManagementFactory.getMemoryMXBean().gc();
      // What is in use by now would include what the load has allocated since.
      heap =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == MemoryType.HEAP)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum();
    }
    long direct = collect ? DIRECT.getAndSet(directMemory()) : DIRECT.get();
    long time =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    return ("{\"heap\":" + heap + ",\"direct\":" + direct + ",\"processorNanos\":" + time + "}")
        .getBytes(US_ASCII);
  }

  private static void sampleDirectMemory() {
    while (true) {
      DIRECT.accumulateAndGet(directMemory(), Math::max);
      LockSupport.parkNanos(MILLISECONDS.toNanos(50));
    }
  }

  private static long directMemory() {
    long ofTheJdk =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    // A buffer that was never released still counts against Netty's limit once it is collected.
    return Math.max(ofTheJdk, PlatformDependent.usedDirectMemory());
  }
}
