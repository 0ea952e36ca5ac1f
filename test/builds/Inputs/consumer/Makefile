CXXFLAGS = -g -MMD -Werror $(shell pkg-config --cflags vptrsan-objects)
LDLIBS = $(shell pkg-config --libs vptrsan-objects)

server: main.o session.o
	$(CXX) $^ $(LDLIBS) -o $@

-include session.d
