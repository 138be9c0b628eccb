// Each struct is one word, but only the first is passed as C would pass it.
struct Plain {
    int value;
    int get() const { return value; }
};
struct Copied {
    int value;
    explicit Copied(int initial) : value(initial) {}
    Copied(const Copied &other) : value(other.value) {}
};
struct Destroyed {
    int value;
    ~Destroyed() {}
};
struct Holder {
    Destroyed member;
};
struct Derived : Destroyed {};

int take_plain(Plain plain) { return plain.get(); }
int take_pointer(Copied *copied) { return copied->value; }
int take_copied(Copied copied) { return copied.value; }
int take_holder(Holder holder) { return holder.member.value; }
int take_derived(Derived derived) { return derived.value; }
Destroyed make_destroyed(int value) { return {value}; }

int main() {}
