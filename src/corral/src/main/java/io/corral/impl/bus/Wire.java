package io.corral.impl.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.Mode;
import io.corral.impl.coherence.Ask;
import io.corral.impl.coherence.Notice;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.Vouch;
import io.corral.impl.election.Ballot;
import io.corral.impl.election.Leader;
import io.corral.impl.election.Petition;
import io.corral.impl.election.Probe;
import io.corral.impl.election.Verdict;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.tier.PeerTier;
import io.corral.impl.value.CacheKey;
import io.vertx.core.buffer.Buffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Messages between nodes as bytes: the format (1), the kind, the sender's id, then the fields in
 * the order of the record's components. Arrays and texts start with their length. Notes are pairs
 * of texts that fill the rest of a message, where a node that knows of none does not look.
 */
final class Wire {
  private static final byte FORMAT = 1;

  // What each petition begins with.
  private static final long ELECT = 1;
  private static final long RELEASE = 2;

  /** A message and who sent it. */
  record Envelope(long sender, Object message) {}

  private record MessageKind<M>(
      int code, Class<M> type, BiConsumer<M, Out> writer, Function<In, M> reader) {
    void write(Object message, Out out) {
      writer.accept(type.cast(message), out);
    }
  }

  private static final List<MessageKind<?>> KINDS =
      List.of(
          new MessageKind<>(1, Records.class, (m, out) -> out.records(m), In::records),
          new MessageKind<>(
              2,
              Notice.Drop.class,
              (m, out) -> out.numbers(m.scopes()),
              in -> new Notice.Drop(in.numbers())),
          new MessageKind<>(3, Notice.Hello.class, (m, out) -> {}, in -> new Notice.Hello()),
          new MessageKind<>(4, Notice.Goodbye.class, (m, out) -> {}, in -> new Notice.Goodbye()),
          new MessageKind<>(
              5, Ask.class, (m, out) -> out.stamp(m.position()), in -> new Ask(in.stamp())),
          new MessageKind<>(
              6,
              Vouch.class,
              (m, out) ->
                  out.stamp(m.position())
                      .records(m.missing())
                      .each(m.members(), out::number)
                      .number(m.version()),
              in -> new Vouch(in.stamp(), in.records(), in.each(in::number), in.number())),
          new MessageKind<>(
              7,
              Notice.Ended.class,
              (m, out) -> out.numbers(m.epochs()),
              in -> new Notice.Ended(in.numbers())),
          new MessageKind<>(
              8,
              Notice.Outage.class,
              (m, out) -> out.number(m.ago()),
              in -> new Notice.Outage(in.number())),
          new MessageKind<>(
              16,
              Ballot.Petitions.class,
              (m, out) -> out.each(m.all(), out::petition),
              in -> new Ballot.Petitions(in.each(in::petition))),
          new MessageKind<>(
              18,
              Ballot.Fetch.class,
              (m, out) -> out.key(m.key()).number(m.ticket()),
              in -> new Ballot.Fetch(in.key(), in.number())),
          new MessageKind<>(
              19,
              Probe.class,
              (m, out) -> out.each(m.path(), out::key).each(m.next(), out::key),
              in -> new Probe(in.each(in::key), in.each(in::key))),
          new MessageKind<>(
              20,
              PeerTier.Wanted.class,
              (m, out) -> out.key(m.key()).number(m.epoch()).number(m.mostBytes()),
              in -> new PeerTier.Wanted(in.key(), in.number(), (int) in.number())),
          new MessageKind<>(
              32,
              Verdict.Leaders.class,
              (m, out) -> out.each(m.all(), out::leader),
              in -> new Verdict.Leaders(in.each(in::leader))),
          new MessageKind<>(33, Verdict.Wait.class, (m, out) -> {}, in -> new Verdict.Wait()),
          new MessageKind<>(
              34, Verdict.NotLeading.class, (m, out) -> {}, in -> new Verdict.NotLeading()),
          new MessageKind<>(
              35,
              Verdict.Result.class,
              (m, out) -> out.bytes(m.bytes()).notes(m.notes()),
              in -> new Verdict.Result(in.bytes(), in.notes())),
          new MessageKind<>(
              36,
              PeerTier.Offer.class,
              (m, out) -> out.number(m.size()).bytes(m.entry()),
              in -> new PeerTier.Offer((int) in.number(), in.bytes())),
          new MessageKind<>(
              48,
              CacheDirectory.Declares.class,
              (m, out) -> out.text(m.cache()),
              in -> new CacheDirectory.Declares(in.text())),
          new MessageKind<>(49, Boolean.class, (m, out) -> out.flag(m), In::flag),
          new MessageKind<>(
              50,
              Inquiries.Note.class,
              (m, out) -> out.text(m.json()),
              in -> new Inquiries.Note(in.text())),
          new MessageKind<>(
              51,
              Announcements.Named.class,
              (m, out) -> out.text(m.json()),
              in -> new Announcements.Named(in.text())),
          new MessageKind<>(
              52,
              Announcements.Listening.class,
              (m, out) -> {},
              in -> new Announcements.Listening()),
          new MessageKind<>(64, ModeTable.class, (m, out) -> out.modes(m), In::modes),
          new MessageKind<>(
              80,
              Dispatch.Survey.class,
              (m, out) -> out.text(m.cache()).number(m.version()),
              in -> new Dispatch.Survey(in.text(), (int) in.number())),
          new MessageKind<>(
              81,
              Dispatch.Begin.class,
              (m, out) -> out.number(m.number()).flag(m.needsLoader()).errand(m.errand()),
              in -> new Dispatch.Begin(in.number(), in.flag(), in.errand())),
          new MessageKind<>(
              82,
              Dispatch.Poll.class,
              (m, out) -> out.number(m.number()),
              in -> new Dispatch.Poll(in.number())),
          new MessageKind<>(
              83,
              Dispatch.Pull.class,
              (m, out) -> out.number(m.number()).number(m.from()),
              in -> new Dispatch.Pull(in.number(), (int) in.number())),
          new MessageKind<>(
              84,
              Dispatch.Abandon.class,
              (m, out) -> out.number(m.number()),
              in -> new Dispatch.Abandon(in.number())),
          new MessageKind<>(
              96,
              Receipt.Ability.class,
              (m, out) -> out.flag(m.declares()).flag(m.loads()),
              in -> new Receipt.Ability(in.flag(), in.flag())),
          new MessageKind<>(97, Receipt.Working.class, (m, out) -> {}, in -> new Receipt.Working()),
          new MessageKind<>(
              98, Receipt.Declined.class, (m, out) -> {}, in -> new Receipt.Declined()),
          new MessageKind<>(
              99,
              Receipt.Unsuccessful.class,
              (m, out) -> out.bytes(m.failure()),
              in -> new Receipt.Unsuccessful(in.bytes())),
          new MessageKind<>(
              100,
              Receipt.Ready.class,
              (m, out) -> out.label(m.label()).number(m.size()).bytes(m.small()),
              in -> new Receipt.Ready(in.label(), (int) in.number(), in.bytes())),
          new MessageKind<>(
              101,
              Receipt.Piece.class,
              (m, out) -> out.bytes(m.bytes()),
              in -> new Receipt.Piece(in.bytes())));

  private static final Map<Class<?>, MessageKind<?>> BY_TYPE =
      KINDS.stream().collect(Collectors.toUnmodifiableMap(MessageKind::type, kind -> kind));
  private static final Map<Integer, MessageKind<?>> BY_CODE =
      KINDS.stream().collect(Collectors.toUnmodifiableMap(MessageKind::code, kind -> kind));

  private Wire() {}

  static Buffer write(long sender, Object message) {
    MessageKind<?> kind = requireNonNull(BY_TYPE.get(message.getClass()));
    Buffer buffer = Buffer.buffer(64).appendByte(FORMAT).appendByte((byte) kind.code);
    kind.write(message, new Out(buffer).number(sender));
    return buffer;
  }

  /** Throws if the bytes are of another format, or of none. */
  static Envelope read(Buffer bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes.getBytes());
    MessageKind<?> kind = buffer.get() == FORMAT ? BY_CODE.get((int) buffer.get()) : null;
    if (kind == null) {
      throw unknownFormat();
    }
    return new Envelope(buffer.getLong(), kind.reader.apply(new In(buffer)));
  }

  private static IllegalArgumentException unknownFormat() {
    return new IllegalArgumentException("the message is in a format that this node does not know");
  }

  private record Out(Buffer buffer) {
    Out number(long number) {
      buffer.appendLong(number);
      return this;
    }

    Out flag(boolean flag) {
      return number(flag ? 1 : 0);
    }

    Out errand(Errand errand) {
      return text(errand.verb().name())
          .text(errand.cache())
          .number(errand.version())
          .each(errand.keys(), this::text);
    }

    Out label(Parcel.Label label) {
      return text(label.mediaType())
          .text(label.etag())
          .number(label.staleFor())
          .flag(label.keptDownstream());
    }

    Out stamp(Stamp stamp) {
      return number(stamp.epoch()).number(stamp.seq());
    }

    Out records(Records records) {
      return stamp(records.after()).numbers(records.scopes()).numbers(records.times());
    }

    Out key(CacheKey key) {
      return text(key.cache()).number(key.version()).text(key.key());
    }

    void petition(Petition petition) {
      if (petition instanceof Petition.Elect m) {
        number(ELECT)
            .number(m.slot())
            .number(m.ticket())
            .number(m.failedTicket())
            .number(m.interval());
      } else if (petition instanceof Petition.Release m) {
        number(RELEASE).number(m.slot()).number(m.ticket()).number(m.cooldown());
      }
    }

    Out leader(Leader leader) {
      return number(leader.node()).number(leader.ticket()).number(leader.cooldown());
    }

    Out notes(Map<String, String> notes) {
      notes.forEach((name, text) -> text(name).text(text));
      return this;
    }

    Out modes(ModeTable table) {
      return each(
          table.byCache().entrySet(),
          entry ->
              text(entry.getKey())
                  .number(entry.getValue().counter())
                  .number(entry.getValue().node())
                  .text(entry.getValue().mode().name()));
    }

    <T> Out each(Collection<T> items, Consumer<T> writer) {
      buffer.appendInt(items.size());
      items.forEach(writer);
      return this;
    }

    Out numbers(long[] numbers) {
      buffer.appendInt(numbers.length);
      Arrays.stream(numbers).forEach(buffer::appendLong);
      return this;
    }

    Out bytes(byte[] bytes) {
      buffer.appendInt(bytes.length).appendBytes(bytes);
      return this;
    }

    Out text(String text) {
      return bytes(text.getBytes(UTF_8));
    }
  }

  private record In(ByteBuffer buffer) {
    long number() {
      return buffer.getLong();
    }

    boolean flag() {
      return number() != 0;
    }

    Errand errand() {
      return new Errand(Errand.Verb.valueOf(text()), text(), (int) number(), each(this::text));
    }

    Parcel.Label label() {
      return new Parcel.Label(text(), text(), number(), flag());
    }

    Stamp stamp() {
      return new Stamp(number(), number());
    }

    Records records() {
      return new Records(stamp(), numbers(), numbers());
    }

    CacheKey key() {
      return new CacheKey(text(), (int) number(), text());
    }

    Petition petition() {
      long kind = number();
      if (kind == ELECT) {
        return new Petition.Elect(number(), number(), number(), number());
      }
      if (kind == RELEASE) {
        return new Petition.Release(number(), number(), number());
      }
      throw unknownFormat();
    }

    Leader leader() {
      return new Leader(number(), number(), number());
    }

    Map<String, String> notes() {
      Map<String, String> notes = new HashMap<>();
      while (buffer.hasRemaining()) {
        notes.put(text(), text());
      }
      return notes;
    }

    ModeTable modes() {
      Map<String, ModeTable.Setting> byCache = new HashMap<>();
      for (int left = length(1); left > 0; left--) {
        String cache = text();
        long counter = number();
        long node = number();
        String name = text();
        // A mode of a later release is passed over, and the other caches' settings still spread.
        for (Mode mode : Mode.values()) {
          if (mode.name().equals(name)) {
            byCache.put(cache, new ModeTable.Setting(counter, node, mode));
          }
        }
      }
      return new ModeTable(byCache);
    }

    <T> List<T> each(Supplier<T> reader) {
      List<T> items = new ArrayList<>();
      for (int left = length(1); left > 0; left--) {
        items.add(reader.get());
      }
      return items;
    }

    long[] numbers() {
      long[] numbers = new long[length(Long.BYTES)];
      Arrays.setAll(numbers, i -> number());
      return numbers;
    }

    byte[] bytes() {
      byte[] bytes = new byte[length(1)];
      buffer.get(bytes);
      return bytes;
    }

    String text() {
      return new String(bytes(), UTF_8);
    }

    private int length(int itemBytes) {
      int length = buffer.getInt();
      if (length < 0 || length > buffer.remaining() / itemBytes) {
        throw new BufferUnderflowException();
      }
      return length;
    }
  }
}
