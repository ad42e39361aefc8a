from operator import add

from pyspark import SparkContext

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

# One song has most of the plays, so one task has most of the work.
joined = plays.join(songs, 8)

for genre, count in sorted(joined.flatMap(genre_if_half_heard).reduceByKey(add).collect()):
    print(genre, count)
