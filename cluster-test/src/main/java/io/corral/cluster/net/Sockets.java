package io.corral.cluster.net;

import io.corral.testing.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;

/**
 * Which process made a connection, by Linux's {@code /proc}. A proxy cannot tell otherwise: every
 * client comes from loopback, to the one address that the server announces.
 */
final class Sockets {
  record Ends(int localPort, int remotePort) {
    /** As the process that made an accepted connection sees them. */
    static Ends of(Socket accepted) {
      return new Ends(accepted.getPort(), accepted.getLocalPort());
    }
  }

  private static final String ESTABLISHED = "01";
  private static final int COLUMNS_BEFORE_INODE = 5;

  private final Map<Ends, String> open = new HashMap<>();
  private final Map<Child, Set<String>> files = new HashMap<>();

  /** The sockets that are open now. */
  Sockets() {
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      try {
        if (Files.exists(table)) {
          Files.readAllLines(table).stream().skip(1).forEach(this::add);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  boolean isOpen(Ends ends) {
    return open.containsKey(ends);
  }

  boolean owns(Child process, Ends ends) {
    return files.computeIfAbsent(process, Sockets::filesOf).contains(open.get(ends));
  }

  private void add(String line) {
    StringTokenizer columns = new StringTokenizer(line);
    columns.nextToken();
    String local = columns.nextToken();
    String remote = columns.nextToken();
    if (columns.nextToken().equals(ESTABLISHED)) {
      for (int i = 0; i < COLUMNS_BEFORE_INODE; i++) {
        columns.nextToken();
      }
      open.put(new Ends(port(local), port(remote)), "socket:[" + columns.nextToken() + "]");
    }
  }

  private static int port(String address) {
    return Integer.parseInt(address.substring(address.indexOf(':') + 1), 16);
  }

  private static Set<String> filesOf(Child process) {
    Set<String> files = new HashSet<>();
    Path descriptors = Path.of("/proc", "" + process.handle().pid(), "fd");
    try (DirectoryStream<Path> links = Files.newDirectoryStream(descriptors)) {
      for (Path link : links) {
        try {
          files.add(Files.readSymbolicLink(link).toString());
        } catch (IOException closed) {
          // The process has closed it since the listing.
        }
      }
    } catch (IOException e) {
      if (process.isAlive()) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }
}
