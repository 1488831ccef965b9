package io.corral.impl.observe;

import io.corral.CorralListener;
import io.corral.Invalidation;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Budget;
import io.corral.impl.value.Weights;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The users' listeners of one node. Any thread may call it, and none waits for a listener. */
public final class Listeners {
  private final Budget budget;
  private final Account account;
  private final Map<CorralListener, Mailbox> mailboxes = new ConcurrentHashMap<>();

  public Listeners(Budget budget) {
    this.budget = budget;
    this.account = budget.account(Use.LISTENERS, null);
  }

  public void add(CorralListener listener) {
    mailboxes.computeIfAbsent(
        listener, absent -> new Mailbox(listener, account.open(), budget.forASlice() / 4));
  }

  public void remove(CorralListener listener) {
    Mailbox mailbox = mailboxes.remove(listener);
    if (mailbox != null) {
      mailbox.close();
    }
  }

  public void close() {
    mailboxes.keySet().forEach(this::remove);
  }

  public boolean isEmpty() {
    return mailboxes.isEmpty();
  }

  /** With its JSON, or an empty text for one that was too large to be told. */
  public void onInvalidation(String json) {
    if (json.isEmpty()) {
      mailboxes.values().forEach(Mailbox::miss);
    } else {
      // Each listener gets an object of its own, which it may change.
      tell(
          Weights.ofText(json),
          listener -> listener.onInvalidation(new Invalidation(new JsonObject(json))));
    }
  }

  /** With about how many bytes the event holds. */
  void tell(long bytes, Consumer<CorralListener> event) {
    mailboxes.values().forEach(mailbox -> mailbox.add(bytes, event));
  }
}
