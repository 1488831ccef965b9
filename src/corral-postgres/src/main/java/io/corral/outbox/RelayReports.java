package io.corral.outbox;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Text;
import io.corral.impl.outbox.OutboxRow;
import io.corral.impl.outbox.Relaying;
import io.corral.impl.time.Loop;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the log, the meters and the status how one relay is doing. Call it on the loop. */
final class RelayReports implements Relaying.Observer {
  private static final Logger LOG = System.getLogger("io.corral.outbox");
  private static final long AFTERMATH = SECONDS.toNanos(1);
  private static final long REMINDER = SECONDS.toNanos(30);

  private final Loop loop;
  private final String outbox;
  private final OutboxMetrics metrics;
  private final OutboxMetrics.Share share;
  private final LoggedTrouble reading = new LoggedTrouble("cannot be used", "can be used again");
  private final LoggedTrouble measuring =
      new LoggedTrouble("cannot be measured", "is measured again");
  private final LoggedTrouble confirming =
      new LoggedTrouble("keeps unconfirmed rows", "is relayed again");
  private final LoggedTrouble format =
      new LoggedTrouble("has rows of a later format", "has no more rows of a later format");

  /** The table's last error. Claims may succeed while no row can be deleted. */
  private @Nullable String sinceRelayed;

  private long refusalStandsUntil = Long.MIN_VALUE;

  RelayReports(Loop loop, String outbox, OutboxMetrics metrics, OutboxMetrics.Share share) {
    this.loop = loop;
    this.outbox = outbox;
    this.metrics = metrics;
    this.share = share;
  }

  @Override
  public void claimed() {
    reading.end();
  }

  @Override
  public void relayed(int rows) {
    metrics.relayed.add(rows);
    onRelayed();
  }

  @Override
  public void setAside(OutboxRow.Malformed row) {
    metrics.setAside.increment();
    log(Level.WARNING, "has set aside row " + row.id() + ": " + row.reason());
  }

  @Override
  public void tableFailed(Throwable cause) {
    metrics.postgresErrors.increment();
    Throwable explained = LastingFailure.explain(cause);
    // An error ends the session, and the statements behind it then say only that.
    if (explained instanceof LastingFailure
        || sinceRelayed == null
        || loop.now() >= refusalStandsUntil) {
      sinceRelayed = Text.reason(explained);
    }
    if (explained instanceof LastingFailure) {
      refusalStandsUntil = loop.now() + AFTERMATH;
    }
    reading.goesOn(sinceRelayed);
  }

  @Override
  public void unconfirmed(Throwable cause) {
    metrics.unconfirmed.increment();
    confirming.goesOn(Text.reason(cause));
  }

  void measured(Backlog backlog) {
    share.backlog = backlog;
    measuring.end();
    if (backlog.rows() == 0) {
      // If not by this relay, then by another.
      onRelayed();
    }
    if (backlog.ofLaterFormat() > 0) {
      format.goesOn(backlog.ofLaterFormat() + " of them wait for a later version of Corral");
    } else {
      format.end();
    }
  }

  void unmeasured(Throwable cause) {
    share.backlog = null;
    metrics.postgresErrors.increment();
    measuring.goesOn(Text.reason(LastingFailure.explain(cause)));
  }

  void close() {
    metrics.remove(share);
  }

  private void onRelayed() {
    sinceRelayed = null;
    confirming.end();
    showTrouble();
  }

  private void showTrouble() {
    share.trouble =
        Stream.of(measuring, reading, confirming, format)
            .map(trouble -> trouble.reason)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(sinceRelayed);
  }

  private void log(Level level, String what) {
    LOG.log(level, "The outbox at " + outbox + " " + what);
  }

  /** Something that is logged when it begins, now and then while it lasts, and when it ends. */
  private final class LoggedTrouble {
    private final String begun;
    private final String ended;
    private @Nullable String reason;
    private long loggedAt;

    LoggedTrouble(String begun, String ended) {
      this.begun = begun;
      this.ended = ended;
    }

    void goesOn(String why) {
      if (reason == null || loop.now() - loggedAt > REMINDER) {
        loggedAt = loop.now();
        log(Level.WARNING, begun + ": " + why);
      }
      reason = why;
      showTrouble();
    }

    void end() {
      if (reason != null) {
        reason = null;
        showTrouble();
        log(Level.INFO, ended);
      }
    }
  }
}
