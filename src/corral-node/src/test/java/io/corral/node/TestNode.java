package io.corral.node;

import io.corral.testing.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A node in this JVM, from the text of its file. */
record TestNode(StandaloneNode node, Client client) implements AutoCloseable {

  static TestNode start(String yaml) {
    TestNode started = listen(yaml);
    started.node.join();
    return started;
  }

  /** In the text, {@code SITE} stands for the site's URL. */
  static TestNode start(Site site, String yaml) {
    return start(yaml.replace("SITE", site.url()));
  }

  /** A node that has got as far as listening. */
  static TestNode listen(String yaml) {
    StandaloneNode node = new StandaloneNode(read(yaml));
    node.listen();
    return new TestNode(node, new Client(URI.create(node.url()).getPort()));
  }

  private static NodeFile read(String yaml) {
    try {
      Path file = Files.writeString(Files.createTempFile("node", ".yaml"), yaml);
      try {
        return NodeFile.read(file, Map.of());
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    node.close();
  }
}
