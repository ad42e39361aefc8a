from operator import add

from pyspark import SparkContext

SALTS = 8

sc = SparkContext.getOrCreate()


def parse_song(line):
    song, genre, length = line.split()
    return int(song), (genre, int(length))


def parse_play(line):
    song, heard = line.split()
    return int(song), int(heard)


def genre_if_half_heard(pair):
    heard, (genre, length) = pair[1]
    return [(genre, 1)] if 2 * heard >= length else []


songs = sc.textFile("songs.txt", 1).map(parse_song)
plays = sc.textFile("plays.txt", 7).map(parse_play)

# The salt comes from the record, so a task that runs again chooses the same one.
salted_plays = plays.map(lambda play: ((play[0], play[1] % SALTS), play[1]))
salted_songs = songs.flatMap(lambda song: [((song[0], salt), song[1]) for salt in range(SALTS)])
joined = salted_plays.join(salted_songs, 8)

for genre, count in sorted(joined.flatMap(genre_if_half_heard).reduceByKey(add).collect()):
    print(genre, count)
