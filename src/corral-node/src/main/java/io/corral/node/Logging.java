package io.corral.node;

import io.corral.impl.config.Text;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;

/**
 * The node's log: one line a record, on standard output, so that standard error has only the reason
 * why a node did not start.
 */
final class Logging {
  private Logging() {}

  /** Call it before anything logs. A user's own logging configuration is left alone. */
  static void install() {
    System.getProperties().putIfAbsent("java.util.logging.manager", Lasting.class.getName());
    if (System.getProperty("java.util.logging.config.file") != null) {
      return;
    }
    Logger root = Logger.getLogger("");
    for (Handler handler : root.getHandlers()) {
      root.removeHandler(handler);
    }
    root.addHandler(new StandardOutput());
    root.setLevel(Level.WARNING);
    Levels.CORRAL.setLevel(Level.INFO);
    Levels.HAZELCAST.setLevel(Level.SEVERE);
  }

  /** A logger forgets its level unless something holds it. */
  private static final class Levels {
    static final Logger CORRAL = Logger.getLogger("io.corral");
    static final Logger HAZELCAST = Logger.getLogger("com.hazelcast");
  }

  /** The JDK's own drops its handlers on SIGTERM, just when the node has its stop to report. */
  public static final class Lasting extends LogManager {
    @Override
    public void reset() {}
  }

  private static final class StandardOutput extends StreamHandler {
    StandardOutput() {
      super(System.out, new OneLine());
    }

    @Override
    public synchronized void publish(LogRecord record) {
      super.publish(record);
      flush();
    }
  }

  static final class OneLine extends Formatter {
    private static final DateTimeFormatter TIME =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

    @Override
    public String format(LogRecord record) {
      String message = String.valueOf(formatMessage(record)).replaceAll("[\\p{Cc}\\v]+", " ");
      Throwable thrown = record.getThrown();
      String cause = thrown == null ? "" : ": " + describe(thrown);
      String time = TIME.format(record.getInstant());
      return "%s %s %s%s%n".formatted(time, record.getLevel().getName(), message.strip(), cause);
    }

    private static String describe(Throwable thrown) {
      return Text.reason(thrown) + " (" + thrown.getClass().getName() + ")";
    }
  }
}
