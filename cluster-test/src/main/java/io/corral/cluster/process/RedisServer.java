package io.corral.cluster.process;

import java.util.ArrayList;
import java.util.List;

/** A real {@code redis-server} from PATH, on a free loopback port. */
public record RedisServer(Child process, int port) {

  /** Starts it with any further arguments, such as {@code --maxmemory 8mb}. */
  public static RedisServer start(Processes processes, String... arguments) {
    int port = Ports.free();
    List<String> command = new ArrayList<>();
    command.addAll(List.of("redis-server", "--bind", Ports.LOOPBACK, "--port", "" + port));
    command.addAll(List.of("--save", "", "--dir", processes.directory().toString()));
    command.addAll(List.of(arguments));
    Child process = processes.start("redis-" + port, command);
    process.awaitPort(port);
    return new RedisServer(process, port);
  }

  public String url() {
    return "redis://" + Ports.LOOPBACK + ":" + port;
  }
}
