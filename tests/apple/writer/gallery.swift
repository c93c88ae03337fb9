// The source that the synthetic bundle's samples point to. The app is made up, and this is never compiled.
import AppKit

let filters = FilterCatalog.loadAll()

struct FilterCatalog {
    static func loadAll() -> [Filter] {
        let files = Bundle.main.urls(forResourcesWithExtension: "cube", subdirectory: nil)!
        return files.map { parseLookupTable($0) }
    }

    static func parseLookupTable(_ url: URL) -> Filter {
        let words = try! String(contentsOf: url).split(separator: " ")
        return Filter(table: words.map { Float($0)! })
    }
}

@main
final class AppDelegate: NSObject, NSApplicationDelegate {
    func applicationDidFinishLaunching(_ notification: Notification) {
        library.openIndex()
    }
}

final class Library {
    func openIndex() {
        photos = try! JSONDecoder().decode([Photo].self, from: index)
    }

    func sortByDate() {
        photos.sort { parseDate($0.taken) < parseDate($1.taken) }
    }

    func parseDate(_ text: String) -> Date {
        let formatter = ISO8601DateFormatter()
        return formatter.date(from: text)!
    }

    func save() {
        try! indexFile.synchronize()
    }
}

final class GridView: NSView {
    override func draw(_ area: NSRect) {
        for cell in layOutCells(in: area) {
            cell.thumbnail.draw(in: cell.frame)
        }
    }

    func sortClicked() {
        library.sortByDate()
        library.save()
    }
}

struct Thumbnailer {
    func makeThumbnail(of photo: Photo) -> Bitmap {
        let full = decode(photo.file)
        return downscale(full)
    }

    func downscale(_ source: Bitmap) -> Bitmap {
        var result = Bitmap(width: 256, height: 256)
        for point in result.points {
            result[point] = average(source, around: point)
        }
        return result
    }

    @inline(__always)
    func average(_ source: Bitmap, around point: Point) -> Pixel {
        source.neighbours(of: point).reduce(.zero, +) / 16
    }
}
