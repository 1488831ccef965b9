package io.corral.impl.bus;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Peers;
import io.corral.impl.coherence.Roster;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/** Asks every node about itself, for an operator. Call it on the loop. */
public final class Inquiries {
  /** Above the time that a node gives Redis for an inspection. */
  private static final long TIMEOUT = MILLISECONDS.toNanos(750);

  /** A question or its answer, as JSON. */
  record Note(String json) {}

  private final Loop loop;
  private final Roster roster;
  private final Peers<Note, Note> peers;
  private final Function<JsonObject, Future<JsonObject>> here;

  /** With what answers for this node. */
  public Inquiries(
      Loop loop, NodeBus bus, Roster roster, Function<JsonObject, Future<JsonObject>> here) {
    this.loop = loop;
    this.roster = roster;
    this.peers = bus.peers(Note.class);
    this.here = here;
    bus.route(
        Note.class,
        (sender, question) ->
            here.apply(new JsonObject(question.json)).map(answer -> new Note(answer.encode())));
  }

  /**
   * Returns this node's answer, then that of every other with a lease. Each has {@code node}, and
   * one that did not come has only that and {@code error}. Nodes that have lost their leases
   * follow, if they answer.
   */
  public Future<List<JsonObject>> askAll(JsonObject question) {
    List<Future<JsonObject>> listed =
        roster.others().stream().map(node -> ask(node, question)).toList();
    List<Future<JsonObject>> lost =
        roster.lost().stream().map(node -> ask(node, question)).toList();
    // Last, so that it is current however long the others took.
    return Future.all(Future.all(listed), Future.all(lost))
        .compose(all -> labelled(roster.self(), here.apply(question)))
        .map(
            own -> {
              List<JsonObject> answers = new ArrayList<>(List.of(own));
              listed.forEach(answer -> answers.add(answer.result()));
              lost.stream()
                  .map(Future::result)
                  .filter(answer -> !answer.containsKey("error"))
                  .forEach(answers::add);
              return answers;
            });
  }

  public static String nameOf(long node) {
    return HexFormat.of().toHexDigits(node);
  }

  /** Returns one other node's answer, in the same form. It never fails. */
  public Future<JsonObject> ask(long node, JsonObject question) {
    Future<Note> answer =
        peers
            .ask(node, new Note(question.encode()))
            .onFailure(
                failure -> {
                  if (failure instanceof ReplyException refusal
                      && refusal.failureType() == ReplyFailure.NO_HANDLERS) {
                    roster.forget(node);
                  }
                });
    return labelled(node, loop.within(TIMEOUT, answer).map(note -> new JsonObject(note.json)));
  }

  private static Future<JsonObject> labelled(long node, Future<JsonObject> answer) {
    return answer
        .otherwise(failure -> JsonObject.of("error", Text.reason(failure)))
        .map(json -> JsonObject.of("node", nameOf(node)).mergeIn(json));
  }
}
