package io.corral.impl.codec;

import static io.corral.impl.codec.RoundTrip.adopted;
import static io.corral.impl.codec.RoundTrip.assertSame;
import static io.corral.impl.codec.RoundTrip.shown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.core.type.TypeReference;
import io.corral.Codec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Classes as applications write them, with no annotations. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Jackson uses them.
class ClassShapesTest {
  static class Group {
    private final List<String> memberIds = new ArrayList<>();
    private String note;

    public List<String> getMembers() {
      return memberIds;
    }
  }

  @Test
  void listWhoseGetterHasAnotherNameDoesNotDouble() {
    Group group = new Group();
    group.getMembers().add("ann");

    assertSame(group);
    assertThat(shown(group)).isEqualTo("{'memberIds':['ann'],'note':null,'members':['ann']}");
    assertThat(adopted(Group.class, "{'memberIds':['ann'],'members':['ann']}").getMembers())
        .containsExactly("ann");
    assertThat(adopted(Group.class, shown(group)).getMembers()).containsExactly("ann");
    assertThat(adopted(Group.class, "{'members':['ann']}").getMembers()).containsExactly("ann");
  }

  record Basket(List<String> items) {
    public List<String> getSorted() {
      return items.stream().sorted().toList();
    }
  }

  @Test
  void computedGetterIsShownToClientsAndIsNoPartOfTheValue() {
    Basket basket = new Basket(List.of("pear", "fig"));

    assertSame(basket);
    assertThat(shown(basket)).isEqualTo("{'items':['pear','fig'],'sorted':['fig','pear']}");
    assertThat(adopted(Basket.class, shown(basket))).isEqualTo(basket);
    assertThat(Codecs.encode(Codec.json(Basket.class), basket).encoding().detail()).isEmpty();
  }

  static class Price {
    private long amount;
    private String card;
    private String note;

    public long getAmount() {
      return amount / 100;
    }

    public void setAmount(long euros) {
      amount = 100 * euros;
    }

    public String getCard() {
      return "****";
    }

    public String getNote() {
      return note == null ? "" : note;
    }
  }

  @Test
  void clientsGetWhatGettersShowAndJavaWhatFieldsHold() {
    Price price = new Price();
    price.amount = 1999;
    price.card = "4111";

    assertSame(price);
    assertThat(shown(price)).isEqualTo("{'amount':19,'card':'****','note':''}");
    assertThat(adopted(Price.class, "{'amount':19}").amount).isEqualTo(1900);
  }

  static class Tickets {
    private int next;
    private final List<String> names = new ArrayList<>(List.of("b", "a"));

    public int getTicket() {
      return ++next;
    }

    public List<String> getSorted() {
      Collections.sort(names);
      return names;
    }
  }

  record Vector(int x, List<String> labels) {
    public Vector getNegated() {
      return new Vector(-x, labels);
    }
  }

  record Queue(List<String> names) {
    public String getFirst() {
      return names.get(0);
    }
  }

  static class Masked {
    private String card = "4111";
    private String note;

    public String getCard() {
      return "****";
    }

    public int getLength() {
      return note.length();
    }

    public boolean isValid() {
      return true;
    }
  }

  @Test
  void getterThatChangesItsObjectNeverEndsOrThrowsDoesNoHarm() {
    assertSame(new Tickets());
    assertSame(new Vector(1, List.of()));
    assertSame(new Queue(List.of()));
    assertSame(new Masked());
    assertThat(shown(new Masked())).isEqualTo("{'@id':1,'card':'****','note':null,'valid':true}");
    assertThat(shown(new Vector(1, List.of()))).isEqualTo("{'x':1,'labels':[]}");
  }

  static final class Money {
    private final long cents;

    Money(long cents) {
      this.cents = cents;
    }
  }

  static class Counted {
    static int made;
    private final int number = ++made;
    private String name = "unnamed";

    public void setName(String name) {
      this.name = name.toUpperCase(Locale.ROOT);
    }
  }

  @Test
  void noConstructorOrSetterIsNeeded() {
    assertSame(new Money(5));
    assertSame(new Counted());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> adopted(Money.class, "{'error':'x'}"))
        .withMessageContaining("lacks a field, and Money has no constructor");
    assertThat(adopted(Money.class, "{'cents':5}").cents).isEqualTo(5);
  }

  sealed interface Payment permits Card, Cash, Gift, Voucher, Free {}

  record Card(String number) implements Payment {}

  record Cash() implements Payment {}

  enum Gift implements Payment {
    SMALL,
    LARGE {}
  }

  static non-sealed class Voucher implements Payment {}

  static final class Free extends Fee implements Payment {
    static final Free INSTANCE = new Free();

    private Free() {}
  }

  record Till(List<Payment> payments, Card backup) {}

  sealed interface Result<T> {
    record Found<T>(T value) implements Result<T> {}

    record Card<T>(String why) implements Result<T> {}
  }

  @Test
  void sealedTypeComesBackAsItsPermittedClass() {
    Codec<Payment> payments = Codec.json(Payment.class);
    Till till = new Till(List.of(new Cash(), new Card("1"), Gift.LARGE), new Card("2"));

    assertSame(payments, new Cash());
    assertSame(payments, new Voucher());
    assertSame(till);
    assertSame(Codec.json(new TypeReference<Result<Money>>() {}), new Result.Found<>(new Money(1)));
    assertThat(RoundTrip.of(payments, Free.INSTANCE)).isSameAs(Free.INSTANCE);
    assertThat(shown(till))
        .isEqualTo(
            "{'payments':[{'@type':'Cash'},{'@type':'Card','number':'1'},['Gift','LARGE']],"
                + "'backup':{'number':'2'}}");
  }

  sealed interface Event permits Sale.Ended, Auction.Ended {}

  interface Sale {
    record Ended(int id) implements Event {}
  }

  interface Auction {
    record Ended(int id) implements Event {}
  }

  static sealed class Plan permits Trial {
    int days = 30;
  }

  static final class Trial extends Plan {}

  @Test
  void permittedClassesMayShareANameOrAConcreteParent() {
    assertSame(
        Codec.json(new TypeReference<List<Event>>() {}),
        List.of(new Sale.Ended(1), new Auction.Ended(1)));
    assertSame(Codec.json(new TypeReference<List<Plan>>() {}), List.of(new Plan(), new Trial()));
    assertThat(shown(new Plan())).isEqualTo("{'days':30}");
    assertThat(adopted(Plan.class, "{'days':7}").days).isEqualTo(7);
  }

  @Test
  void typeNameIsLookedUpAmongThePermittedClassesOnly() {
    for (String name : List.of("Money", Money.class.getName(), Cash.class.getName())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> adopted(Payment.class, "{'@type':'" + name + "'}"));
    }
  }

  abstract static class Entity<K> {
    private K id;
    private long version = 3;

    Entity(K id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entity<?> entity && Objects.equals(id, entity.id);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(id);
    }
  }

  static class Order extends Entity<Long> {
    private long version = 4;
    final Set<Line> lines = new HashSet<>();

    Order() {
      super(1L);
    }

    public Set<Line> getLines() {
      return lines;
    }
  }

  static class Line extends Entity<Long> {
    final Order order;

    Line(long id, Order order) {
      super(id);
      this.order = order;
      order.lines.add(this);
    }
  }

  @Test
  void entitiesKeepInheritedAndHiddenFieldsAndPointBackAtEachOther() {
    Order order = new Order();
    assertSame(order);
    Line line = new Line(7, order);
    assertSame(new Line(8, order));
    assertSame(order);

    Order read = RoundTrip.of(order);

    assertThat(read.lines)
        .hasSize(2)
        .contains(line)
        .allSatisfy(one -> assertThat(one.order).isSameAs(read));
  }

  static class Course {
    final Set<Course> related = new HashSet<>();
    long id;

    @Override
    public boolean equals(Object other) {
      return other instanceof Course course && id == course.id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  @Test
  void setsInACycleFindTheirItems() {
    Course one = new Course();
    Course other = new Course();
    one.id = 1;
    other.id = 2;
    one.related.add(other);
    other.related.add(one);

    Course read = RoundTrip.of(one);

    assertThat(read.related.iterator().next().related.contains(read)).isTrue();
  }

  static class Headers {
    private final Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public void setByName(Map<String, String> all) {
      byName.putAll(all);
    }
  }

  @Test
  void classThatBuildsItsOwnSortedMapComesBackThroughItsSetter() {
    Headers headers = new Headers();
    headers.setByName(Map.of("ETag", "a"));

    assertThat(RoundTrip.of(headers).byName.get("etag")).isEqualTo("a");
  }

  static class Guarded {
    private final Object lock = new Object();
  }

  @Test
  void lockComesBackAsALockOfItsOwn() {
    Guarded guarded = new Guarded();

    assertThat(RoundTrip.of(guarded).lock)
        .isExactlyInstanceOf(Object.class)
        .isNotSameAs(guarded.lock);
  }

  static class Fee {
    int cents;
  }

  static class Waived extends Fee {}

  static class Late extends Fee {
    int days;
  }

  record Bill(Fee fee) {}

  record Holder<T>(T data) {}

  record Lazy(Supplier<String> text) {}

  record Shouted(String text) {
    Shouted {
      text = text + "!";
    }
  }

  interface Shape {}

  record Dot() implements Shape {}

  record Drawing(List<Shape> shapes) {}

  @SuppressWarnings("ClassCanBeStatic")
  class Inner {
    Object outer() {
      return ClassShapesTest.this;
    }
  }

  @Test
  void valueThatCannotComeBackIsRefusedWithItsPathAndTheWayOut() {
    assertRefused(new Bill(new Waived()), "Bill.fee is a Waived, but would be read as a Fee; ");
    assertRefused(new Bill(new Late()), "Bill.fee is a Late, but would be read as a Fee; ");
    assertRefused(new Bill(new Waived()), "make the declared type sealed");
    assertRefused(new Holder<>(new Cash()), "Holder.data is a Cash, but would be read as a Link");
    assertRefused(new Holder<>(new Cash()), "with a TypeReference");
    assertRefused(new Holder<>(List.of(Gift.SMALL)), "Holder.data[0] is a Gift");
    assertRefused(new Drawing(List.of(new Dot())), "Drawing.shapes[0] is declared as Shape");
    assertRefused(new Till(List.of(new Voucher() {}), null), "Till.payments[0]");
    assertRefused(new Shouted("a"), "Shouted.text would be read as another value");
    assertRefused(new Lazy(() -> "a"), "Lazy.text ");
    assertRefused(new Lazy(() -> "a"), "mark it transient");
    assertRefused(new Inner(), "make it a static class");
    assertSame(Codec.json(new TypeReference<Holder<Cash>>() {}), new Holder<>(new Cash()));
  }

  static class Link {
    Link next;
  }

  @Test
  void chainIsWholeOrTooDeep() {
    Link first = new Link();
    for (int length = 2; length <= 100_000; length++) {
      Link before = new Link();
      before.next = first;
      first = before;
      if (length == 300) {
        assertSame(first);
      }
    }

    assertRefused(first, "hold the objects in a list");
  }

  static void assertRefused(Object value, String why) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RoundTrip.of(value))
        .withMessageContaining(why)
        .extracting(refusal -> refusal.getMessage().length())
        .matches(length -> length <= 400, "short enough for a failed load to show all of it");
  }
}
