// What one run of a service with remote calls teaches.
#include <gmock/gmock.h>

#include "engines/state_testing.h"

namespace tracelore::state {
namespace {

const Headers kCall = {{"content-type", "application/json; for=\"application/grpc\""}};

Turn Called(const std::string& call, const std::string& answer, int status = 200) {
  return {"POST /a.Library/" + call, status, answer, kCall};
}

std::string Book(int number, const std::string& title) {
  return "{'name':'shelves/1/books/" + std::to_string(number) + "','title':'" + title + "'}";
}

Client LibraryClient() {
  std::vector<Turn> turns = {
      Called("CreateShelf {'theme':'Fiction'}", "{'name':'shelves/1','theme':'Fiction'}")};
  for (const int n : {1, 2, 3}) {
    const std::string title = "Volume " + std::string(n, 'I');
    turns.push_back(Called("CreateBook {'parent':'shelves/1','book':{'title':'" + title + "'}}",
                           Book(n, title)));
  }
  turns.push_back(Called(
      "ListBooks {'parent':'shelves/1','pageSize':2}",
      "{'books':[" + Book(1, "Volume I") + "," + Book(2, "Volume II") + "],'nextPageToken':'2'}"));
  turns.push_back(Called("ListBooks {'parent':'shelves/1','pageSize':2,'pageToken':'2'}",
                         "{'books':[" + Book(3, "Volume III") + "]}"));
  turns.push_back(Called("UpdateBook {'book':" + Book(2, "Revised") + ",'updateMask':'title'}",
                         Book(2, "Revised")));
  return Client({Script(turns)});
}

TEST(Calls, ResourceNamesCountOnAndEachPageLeadsToTheNext) {
  Client client = LibraryClient();
  const auto call = [&](const std::string& line) {
    return client("POST /a.Library/" + line, kCall);
  };
  call("CreateShelf {'theme':'Cooking'}");
  for (int n = 1; n <= 5; ++n) {
    const std::string title = "Dish " + std::string(n, 'x');
    EXPECT_EQ(call("CreateBook {'parent':'shelves/1','book':{'title':'" + title + "'}}"),
              "200 " + Book(n, title));
  }
  call("UpdateBook {'book':" + Book(4, "Soup") + ",'updateMask':'title'}");
  EXPECT_EQ(
      call("ListBooks {'parent':'shelves/1','pageSize':2,'pageToken':'2'}"),
      "200 {'books':[" + Book(3, "Dish xxx") + "," + Book(4, "Soup") + "],'nextPageToken':'4'}");
  EXPECT_EQ(call("ListBooks {'parent':'shelves/1','pageSize':2,'pageToken':'4'}"),
            "200 {'books':[" + Book(5, "Dish xxxxx") + "]}");
  EXPECT_EQ(call("CreateShelf {'theme':'Travel'}"), "200 {'name':'shelves/2','theme':'Travel'}");
}

TEST(Calls, AMemberThatIsLeftOutIsZeroAndAFailureQuotesTheLiveKey) {
  Client client(
      {Script({Called("AddTask {'title':'First','rank':3}", "{'id':1,'title':'First','rank':3}"),
               Called("AddTask {'title':'Other','rank':8}", "{'id':2,'title':'Other','rank':8}"),
               Called("GetTask {'id':2}", "{'id':2,'title':'Other','rank':8}"),
               Called("GetTask {'id':9}", "{'message':'task 9 not found'}", 404)})});
  EXPECT_EQ(client("POST /a.Library/AddTask {'title':'Mine'}", kCall),
            "200 {'id':1,'title':'Mine'}");
  EXPECT_EQ(client("POST /a.Library/GetTask {'id':1}", kCall), "200 {'id':1,'title':'Mine'}");
  EXPECT_EQ(client("POST /a.Library/GetTask {'id':7}", kCall),
            "404 {'message':'task 7 not found'}");
}

}  // namespace
}  // namespace tracelore::state
